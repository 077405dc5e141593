# What the sandbox's tests share. Each attempt is aimed at a file, a process or a socket that the
# test itself made.
# shellcheck disable=SC2034 # The variables set here are for the test files.

load "${BASH_SOURCE[0]%/*}/pipeline"

setup() {
    common_setup
    umask 022
    mkdir -p open/folder closed
    echo precious >open/file
    echo private >closed/file
    configure <<<$'[probe]\nread = open'
}

inside() { hook-probe exec -- "$@" </dev/null; }
is_root() { [ "$(id -u)" -eq 0 ]; }
root_only() { is_root || skip "needs root"; }
gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# The words that run a command as the sandbox's user, outside the sandbox.
SAME_USER=(env)
if is_root; then SAME_USER=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups); fi

# serve NAME KIND starts tests/helpers/servers.py, which leaves its address in NAME.address, and a
# line for each request in NAME.log.
serve() {
    background python3 "$ROOT/tests/helpers/servers.py" "$2" "$PWD/$1" </dev/null
    eventually test -s "$1.address"
}

# lacking FEATURE COMMAND... runs a command as if on a kernel without it; see no-landlock.c.
lacking() {
    [ -x no-landlock ] || cc -o no-landlock "$ROOT/tests/helpers/no-landlock.c"
    LACKING=$1 ./no-landlock "${@:2}"
}
