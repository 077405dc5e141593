#!/bin/bash
# hook-ledger and hook-board: how long their answers take on a ledger of 90 days and a million records.
# BENCH_STORED sets another size. BENCH_LEDGER names a folder in which to keep it for the next run.
. tests/bench/common.bash
. tests/bench/answers.bash
stored=${BENCH_STORED:-1000000}
export HOOK_CONFIG=$scratch/hookline.conf HOOK_STATE=${BENCH_LEDGER:-$scratch/state}
: >"$HOOK_CONFIG"
cp -r lib/probe/runbooks "$scratch"

if [ ! -e "$HOOK_STATE/ledger.db" ]; then
    hook-run
    python3 tests/bench/ledger_fill.py "$HOOK_STATE" "$stored"
    runs=1 timed 'first board after an upgrade' '' hook-ledger board
fi

fixed=$(sql 'SELECT id FROM spells WHERE fix > proposal ORDER BY number DESC LIMIT 1 OFFSET 3')
longest=$(sql 'SELECT id FROM spells ORDER BY alerts DESC LIMIT 1')
quick board hook-ledger board --text
quick "board --disputed" hook-ledger board --text --disputed
quick "trace of a fix, by a prefix" hook-ledger trace --text --bytes "${fixed:0:15}"
quick why hook-ledger why --text "$fixed"
quick stats hook-ledger stats --text
quick metrics hook-ledger metrics
quick "cat of a day's reports" hook-ledger cat -k report --since 1d
quick "audit of a day" hook-ledger audit --since 1d
quick "trace of $(hook-ledger trace "$longest" | wc -l) records" hook-ledger trace "$longest"
runs=1 timed 'a search of every record' '' hook-ledger cat --search "find $fixed"

sign_in
page() {
    ask_for "$1"
    echo "$(milliseconds serve) /${1%%\?id=*}" >>"$scratch/pages"
    answered 200
}
newest() { sql "SELECT id FROM records WHERE kind = '$1' ORDER BY position DESC LIMIT 1"; }
for address in '' '?show=open' approvals investigations work judge silences knowledge 'runbook?name=disk' \
    audit 'audit?show=people' 'audit?show=refused' 'audit?show=all&q=nowhere' system; do
    page "$address"
done
page "episode?id=$fixed"
page "episode?id=$longest"
page "fix?id=$(newest proposal)"
page "investigation?id=$(newest report)"
page "record?id=$(newest call)"

# A shipped runbook stands in for one that was distilled. The page of knowledge made the table.
sql "REPLACE INTO drafts VALUES ('drafted', json_object('kind', 'draft', 'target', 'drafted',
    'at', strftime('%Y-%m-%dT%H:%M:%SZ'), 'text', CAST(readfile('lib/probe/runbooks/disk/SKILL.md') AS TEXT)))"
ask_for knowledge
serve >"$scratch/out"
ask_for "$(grep -o 'draft?name=[^"]*' "$scratch/out" | sed 's/&amp;/\&/; q')"
quick 'the page of a draft runbook' serve
grep -q save-draft "$scratch/out" || die 'the draft is not shown'
hook-board revoke bench >/dev/null
read -r slowest address < <(sort -rn "$scratch/pages")
row "slowest page, $address" "$slowest ms" '' '< 50'

# Prints the peak KiB and the seconds of a verification on a terminal; what it showed is left in "shown".
peak() {
    hook-ledger checkpoint >"$scratch/checkpoint"
    python3 tests/helpers/terminal.py '' '' /usr/bin/time -o "$scratch/usage" -f '%M %e' \
        hook-ledger verify "$scratch/checkpoint" >"$scratch/shown"
    cat "$scratch/usage"
}
hook-ledger cat | sed -n '/^{"kind":"event"/p; 50000q' | HOOK_STATE=$scratch/small hook-ledger >/dev/null || true
read -r least _ < <(HOOK_STATE=$scratch/small peak)
read -r most seconds < <(peak)
row 'verify' "$seconds s"
row 'its memory' "$(calc "$most / 1024" 1) MB" '' "< $(calc "$least / 1024 + 1" 1) (constant)"
row 'its progress line' "$(grep -o 'checked [0-9]* of' "$scratch/shown" | wc -l) frames" '' '>= 2'

cat <<END
The ledger has $(sql 'SELECT max(position) FROM records') records ($(du -m "$HOOK_STATE/ledger.db" | cut -f1) MiB) of $(sql 'SELECT count(*) FROM spells') episodes, and is in the page cache.
Each time with a target is the median of $runs whole processes; hook-board starts for each
of its $(wc -l <"$scratch/pages") pages.
verify may use 1 MB more than it does on the events among the first 50,000 records.
END
