# Helpers for the tests of runbooks and snapshots.

load "${BASH_SOURCE[0]%/*}/pipeline"

# investigate JSON puts an event with those members, and a case of its own, through hook-probe.
investigate() {
    ALERTS=$((${ALERTS:-0} + 1))
    run -0 --separate-stderr hook-probe < <(event "e$ALERTS" "{source: \"s$ALERTS\"} + $1")
}

conclusion() { picked report .conclusion; }
unknown() { picked report '.unknown[]'; }

# ago SECONDS [FORMAT] prints that time, in UTC unless TZ is set.
ago() { TZ=${TZ:-UTC} LC_ALL=C date -d "-$1 seconds" "+${2:-%FT%TZ}"; }

# Makes the folder "srv", and lets the sandbox read it.
open_srv() { mkdir srv && configure <<<$'[probe]\nread = srv'; }

# perform NAME ORDER... runs tests/lab/actor.c under that name, and leaves its id in $PID.
perform() {
    [ -x "$BATS_FILE_TMPDIR/actor" ] || cc -o "$BATS_FILE_TMPDIR/actor" "$ROOT/tests/lab/actor.c"
    cp "$BATS_FILE_TMPDIR/actor" "./$1"
    printf %s "${*:2}" >order
    background "./$1" <order >"$1.ready"
    eventually test -s "$1.ready"
}
