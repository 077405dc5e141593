#!/bin/sh
# The map of lib/, and the check that the code keeps to it.
# usage: tests/layers.sh [BUILD]    With a build folder, it also checks what was linked there.
set -eu

# From the ground up. A folder may include only itself and those listed before it.
layers() {
    sed '/^#/d' <<'END'
# Ground
base        memory, buffers, text, files, time, processes, signatures
json        scanning and writing JSON in place; jansson trees; TOON
record      the line that passes between programs, its ids, and the loop of every filter
config      the INI reader, every key of hookline.conf, matchers
cli         options, verbs, --help and the exit status
secret      what a secret looks like, and taking it out of text
ledger      the SQLite file: the hash chain, the feed, locks, pruning
# The outside world
http        the server's side of HTTP/1.1
client      calling out by HTTP and SMTP; the only user of libcurl
model       the model APIs, with prices, budgets and breakers
channel     a card as each chat, pager or mailbox wants it
host        other hosts, over SSH
sandbox     the kernel's confinement of a command
snapshot    processes, descriptors and sockets, which the sandbox hides
guard       the shell parser, and the proof that a command only reads
danger      what a coding agent's command would destroy
finding     linters' output as findings
# From an alert to a card
dialect     a sender's payload as events
press       buttons, and what a person's press of one means
judge       episodes, gates, silences and the verdict
notify      routes, grouping, the outbox and escalation
stats       counts and times over the ledger
# Fixes
approve     signatures on proposals, running the fix, and whether it held
executor    the far end of a fix, as another user or on another host
# Ways in
job         reports from cron jobs and from agents that are watched
door        receiving: sources, authentication, storing before replying
hook        a coding agent's hook: its payloads, rules and replies
# Investigation
probe       one inquiry: runbooks, the calls it made, its report
learn       what investigations leave for later ones: memory, drafts, diagnoses
lesson      what coding agents' failures leave for later sessions
mcp         tools from MCP servers
agent       a model's investigation, with its tools and roles
team        several roles on one case
engine      an agent CLI as the investigator, and replays
patrol      investigations on a timer
plan        work that writes, under a signed plan
run         the queue of investigations, and who carries each out
# For people
view        the verbs that answer questions about the ledger
proof       verify, checkpoints, backups and exports for an auditor
setup       hook-ledger init
doctor      what is wrong with an installation
wiring      putting hook-guard into coding agents' settings
check       groups of checks for a Git hook
board       the ledger as web pages
package     no C: what the Debian package and the tarball are made with
END
}

# libcurl takes longer to load than all the rest of a program does to run.
CALL_OUT='hook-judge hook-notify hook-probe'

check_includes() (
    cd "$(dirname "$0")/.."
    {
        layers | sed 's/^/layer /'
        printf 'folder %s\n' lib/*/ | sed 's|lib/||; s|/$||'
        grep -Hn '^ *# *include *["<]' lib/*/*.[ch] bin/*.c | sed 's/: *# *include */ /; s/^/include /'
    } | awk '
        $1 == "layer" { height[$2] = NR; unseen[$2] }
        $1 == "folder" {
            if (!($2 in height)) print "lib/" $2 ": is not listed in tests/layers.sh"
            delete unseen[$2]
        }
        $1 == "include" {
            split($2, from, "/"); split(substr($3, 2), to, "/")
            if ($3 ~ /^<curl\// && from[2] != "client") print $2 ": only lib/client may use libcurl"
            if ($3 ~ /^"\./) print $2 ": " $3 " must be named from lib/"
            if ($3 ~ /^"/ && from[2] in height && to[1] in height && height[to[1]] > height[from[2]])
                print $2 ": " $3 " points up: " to[1] " is listed after " from[2]
        }
        END { for (name in unseen) print "tests/layers.sh: lists " name ", which is not in lib/" }'
)

check_links() {
    for program in "$1"/bin/*; do
        case " $CALL_OUT " in *" ${program##*/} "*) continue ;; esac
        [ "$(head -c 2 "$program")" != '#!' ] || continue
        if readelf -d "$program" | grep -q 'NEEDED.*libcurl'; then
            echo "$program: links libcurl, but does not call out"
        fi
    done
    # From an archive the linker takes the first that it finds, and says nothing.
    nm -g --defined-only "$1/libhookline.a" | awk '
        NF == 3 && $2 ~ /[BDRT]/ && seen[$3]++ == 1 { print "lib/: " $3 " is defined twice" }'
}

faults=$(check_includes && { [ $# -eq 0 ] || check_links "$1"; })
[ -z "$faults" ] || { echo "$faults" >&2 && exit 1; }
