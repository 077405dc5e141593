#!/usr/bin/env bats
# Checkpoints, exports and backups. The tampering is what the ledger's owner could do to its files.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; some arguments only look like shell.

load fix

notes() { seq -f '{"kind":"note","id":"n%g","at":"2026-03-01T09:00:00Z"}' "$1" "$2" | hook-ledger >/dev/null; }
token() { hook-ledger checkpoint | grep -o 'hlcheckpoint1x[0-9a-f]*'; }

# faulted MESSAGE ARGUMENT... expects verify to fail so.
faulted() {
    run -65 --separate-stderr hook-ledger verify "${@:2}"
    contains "$stderr" "$1"
}

@test "checkpoints show a rewrite and a cut tail that the chain alone does not" {
    notes 1 3
    local first second
    first=$(token)
    notes 4 6
    hook-ledger checkpoint >checkpoint.json
    second=$(jq -r .token checkpoint.json)
    notes 7 7
    run -0 hook-ledger verify checkpoint.json "$first" "$second"
    equal "$(picked chain '[.intact, .checkpoints, .checkpoints_held, .confirmed_to]')" '[true,2,2,6]'
    run -0 sh -e <(from_manual hookline-audit.7 'jq -j .statement')
    contains "$output" 'Good "hookline-checkpoint" signature'
    faulted 'altered or forged' "${second/x0000000000000006/x0000000000000005}"
    run -64 hook-ledger verify "${second%?}"
    run -66 hook-ledger verify - </dev/null

    hook-ledger cat >all
    sql 'DELETE FROM records WHERE position > 4; DELETE FROM contents WHERE position > 4'
    hook-ledger verify "$first"
    faulted 'the tail was cut: the chain ends at record 4' "$first" "$second"

    rm state/ledger.db
    sed 's/"n5"/"other"/' all | hook-ledger >/dev/null
    hook-ledger verify
    faulted 'among records 4 to 6, the chain has been rewritten' "$first" "$second"

    mv state/node.pub old.pub && rm state/node.key && token >/dev/null
    faulted 'is by another key' "$first"
    hook-ledger verify --key old.pub "$first"
}

@test "the daily checkpoint is never folded, and verifies however it is pasted back" {
    start_webhook && webhook_channel ops && webhook_channel audit
    configure <<<$'[route checkpoints]\nmatch = kind="checkpoint"\nto = audit'
    notes 1 3
    for _ in 1 2 3 4 5 6; do hook-patrol checkpoint; done # Other cards would be folded by now.
    equal "$(requests '.path + .card.kind' | uniq -c | xargs)" '6 /auditcheckpoint'
    equal "$(hook-ledger verify hooks/requests | jq .checkpoints_held)" 6
    equal "$(hook-ledger doctor | jq -r 'select(.check == "checkpoint").result')" ok
    requests '.card.commands[0]' | tail -n 1 >pasted
    sh pasted
    fold -w 60 pasted | sed 's/^/> /; s/$/=\r/; s/[a-f]\{2\}[0-9]/&\xe2\x80\x8b/' | iconv -f UTF-8 -t UTF-16 | hook-ledger verify -

    sql "UPDATE contents SET line = line || ' ' WHERE position = 1"
    run -65 hook-patrol checkpoint
    contains "$(requests .card.text | tail -n 2)" BROKEN
}

@test "a record that is passed off as pruned, or pruned early, does not go unnoticed" {
    export HOOK_NOW=2026-03-02T09:00:00Z
    notes 1 3
    local before
    before=$(token)
    cp -R state honest
    python3 -S "$ROOT/tests/helpers/bury.py" state/ledger.db n2
    hook-ledger verify --keep 90d
    faulted 'the id, kind, time or episode that is kept of one has been changed' "$before"

    rm -r state && mv honest state
    HOOK_NOW=2027-01-01T00:00:00Z hook-ledger prune
    hook-ledger verify "$before"
    contains "$(hook-ledger checkpoint --text)" 'the newest from 2026-03-01T09:00:00Z: 3 note'
    faulted "was pruned early, by $(id -un)" --keep 90d
    run -65 hook-patrol retention --keep 90d
    contains "$output" 'before their time'
    run -0 hook-patrol retention --keep 12h
}

# Signs an export again with the node's own key, as a node that lied would.
reseal() {
    python3 -S - <<'END' >node
import base64, struct
def text(value): return struct.pack(">I", len(value)) + value
seed, blob = (base64.b64decode(open(f"state/node.{half}").read().split()[at]) for half, at in (("key", 0), ("pub", 1)))
secret = bytes(8) + blob + text(seed + blob[-32:]) + text(b"")
secret += bytes(range(1, 1 + -len(secret) % 8))
whole = b"openssh-key-v1\0" + text(b"none") * 2 + text(b"") + struct.pack(">I", 1) + text(blob) + text(secret)
print("-----BEGIN OPENSSH PRIVATE KEY-----", base64.b64encode(whole).decode(), "-----END OPENSSH PRIVATE KEY-----", sep="\n")
END
    chmod 600 node
    (cd copy && rm SHA256SUMS* && find . -type f -printf '%P\n' | xargs sha256sum) >sums
    mv sums copy/SHA256SUMS && ssh-keygen -q -Y sign -f node -n hookline-export copy/SHA256SUMS
}

# Leaves an export that says that nothing happened, with a chain that is true as far as it goes.
skip_to_the_end() {
    jq -c '.start = .end' copy/scope.json >scope.json && mv scope.json copy
    : >copy/chain.jsonl && : >copy/records.jsonl && reseal
}

@test "an export verifies elsewhere with public keys alone, and shows each change and omission" {
    add_signer leaver
    notes 1 2
    allowed "$PWD/mend one"
    approve leaver
    recover >/dev/null
    echo '{"kind":"note","id":"private","at":"2026-03-01T09:00:00Z","text":"not theirs"}' | hook-ledger
    cp signers signers.then && sed -i /^leaver/d signers
    token >kept
    notes 3 3
    hook-ledger export "$PROPOSAL" audit
    run -73 hook-ledger export "$PROPOSAL" audit
    for part in 'approved by leaver' "$PWD/mend one" 'who could sign that day: oncall, leaver' 'it held'; do
        contains "$(<audit/summary.txt)" "$part"
    done
    run ! grep -r 'not theirs' audit

    cp state/node.pub . && export HOOK_STATE=$PWD/nowhere
    run -0 hook-ledger verify --key node.pub --signers signers.then audit kept
    equal "$(picked export '[.intact, .checkpoints_held, .signatures[].actor]')" '[true,1,"leaver"]'
    run -0 sh -e <(from_manual hookline-audit.7 'echo "node .*>nodes; cd audit')
    contains "$output" 'Good "hookline" signature for leaver'
    [ ! -e nowhere ]
    faulted 'is not signed by the key' --key key.pub audit
    faulted 'by the signers that were given' --signers signers audit

    local fault change
    while IFS='|' read -r fault change; do
        rm -rf copy && cp -R audit copy && eval "$change"
        faulted "$fault" --key node.pub copy kept
    done <<'END'
records.jsonl was changed|sed -i '$d' copy/records.jsonl
statement.sig was removed|rm copy/fixes/*/statement.sig
more.txt was added|touch copy/fixes/more.txt
SHA256SUMS was changed|sed -i /summary/d copy/SHA256SUMS; rm copy/summary.txt
this execution was left out|sed -i '/^{"kind":"execution"/d' copy/records.jsonl; reseal
its contents are not those in the chain|sed -i 's/mended/broken/' copy/records.jsonl; reseal
summary.txt does not say what the records do|sed -i s/leaver/oncall/ copy/summary.txt; reseal
the chain has been rewritten|sed -i '/^{"kind":"execution"/d' copy/records.jsonl; sed -i '/"execution"/d' copy/chain.jsonl; reseal
begins too late|skip_to_the_end
its episode was left out|jq -c '.episodes = []' audit/scope.json >copy/scope.json; : >copy/records.jsonl; reseal
END
}

@test "a period brings each fix whole, by the keys of its day, and says what was pruned" {
    clock 09:00:00
    allowed "$PWD/mend one"
    clock 02T09:00:00
    approve
    clock 03T09:00:00
    recover >/dev/null
    hook-run 2>/dev/null && hook-run 2>/dev/null
    clock 04T09:00:00
    run -0 hook-ledger export --since 2026-03-02 --until 2026-03-03 second
    equal "$(picked export '[.kinds.proposal, .kinds.verification, .signatures[].actor]')" '[1,1,"oncall"]'
    hook-ledger verify --signers <(sed 's/^oncall /&valid-before="20260305" /' signers) second
    faulted 'by the signers that were given' --signers <(sed 's/^oncall /&valid-before="20260228" /' signers) second
    contains "$(hook-ledger verify --text second)" 'from 2026-03-02T00:00:00Z until 2026-03-03T00:00:00Z'
    cp -R second copy && skip_to_the_end
    faulted 'begins too late' copy "$(token)"
    hook-ledger export --since 2026-02-01 --until 2026-02-02 earlier
    run -0 hook-ledger export --since 2026-04-01 --until 2026-05-01 quiet
    equal "$(picked export .kinds)" '{}'
    run -64 hook-ledger export everything

    stored execution '.id = "stray" | .approval = null' | hook-ledger >/dev/null
    run -65 hook-ledger export --since 2026-03-01 strayed
    contains "$output" 'this fix ran with no approval'

    hook-run 2>/dev/null
    clock 20T09:00:00
    hook-ledger prune --keep 1d
    hook-ledger verify --keep-fixes 30d
    run -65 --separate-stderr hook-ledger export "$PROPOSAL" still # The stray one is still a fault.
    equal "$(picked export '[.faults, .pruned_kinds, .signatures[].actor]')" '[1,{},"oncall"]'
    hook-ledger prune --keep 1d --keep-fixes 1d
    faulted 'this approval of 2026-03-02T09:00:00Z was pruned early' --keep-fixes 30d
    hook-ledger export --until 2026-03-10 pruned
    contains "$(grep ^Pruned pruned/summary.txt)" '1 approval'
    sql 'DELETE FROM prunings'
    run -65 hook-ledger export --until 2026-03-10 hidden
    contains "$output" 'this approval was left out'
}

@test "a backup is whole while others write, overwrites nothing, and a folder of it restores all" {
    notes 1 3000
    local before
    before=$(token)
    contains "$(on_terminal '' '' hook-ledger verify)" 'checked 1024 of 3000 records'
    run -0 --separate-stderr hook-ledger verify
    equal "$stderr" ''

    feed_from_pipe hook-ledger
    background seq -f '{"kind":"note","id":"m%.0f","at":"2026-03-01T09:00:00Z"}' 30000 >&8
    eventually test -s out
    run -0 hook-ledger backup one.db
    exec 8>&-
    equal "$(sqlite3 one.db 'PRAGMA integrity_check; SELECT count(*) FROM records' | xargs) $(stat -c %a one.db)" \
        "ok $(picked backup .records) 600"
    (($(picked backup .records) > 3000))
    run -73 hook-ledger backup one.db
    run -73 hook-ledger backup missing/two.db
    run -74 sh -c 'ulimit -f 200; hook-ledger backup full.db'
    equal "$(echo ./*.db*)" ./one.db

    hook-ledger backup whole/
    equal "$(cd whole && echo *)" 'ledger.db node.key node.pub'
    HOOK_STATE=whole hook-ledger verify "$before"
    cmp state/node.key whole/node.key
}

@test "a backup refuses a key file that is too large, and does not copy a part of it" {
    hook-ledger </dev/null
    head -c 4097 /dev/zero | tr '\0' x >state/node.key
    run -65 hook-ledger backup copy/
    contains "$output" 'larger than the limit'
    [ ! -e copy/node.key ]
}
