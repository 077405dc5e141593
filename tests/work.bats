#!/usr/bin/env bats
# The work node. Commands that run touch only the test's folders; the rest are only classified.
# shellcheck disable=SC2016,SC2154 # What is quoted is for jq or the guard; bats sets stderr.

load agent

start_work_node() {
    start_agent anthropic 'posture = danger-only'
    ssh-keygen -q -t ed25519 -N '' -f key
    echo "oncall $(cat key.pub)" >signers
    mkdir -p app/data
    echo 'workers = 2' >app/app.conf
    touch app/data/rows app/stale.lock
    echo 'write-credential-0123' >token
    [ "$(id -u)" != 0 ] || chown -R nobody app logs
    printf '%s\n' '[recv]' 'start = none' '[work]' 'name = worker' 'signers = signers' 'write = app' \
        'credential = token' | configure
}

plan() { hook-approve plan --node worker --key key --yes "$@" <<<'Raise the workers to 8.'; }
cd_app() { echo "sh(\"cd $PWD/app && $1\")"; }

@test "a signed plan is carried out once, within the guard and the sandbox, and every call is recorded" {
    start_work_node
    script "{calls: [$(cd_app 'sed -i s/2/8/ app.conf && echo done >note && rm stale.lock && cat app.conf'),
        $(cd_app 'rm -r data'), $(cd_app 'touch ../logs/new'), sh(\"cat $PWD/token\")]}" \
        '{report: {conclusion: "Carried out.", observed: [{text: "Raised.", call: "c1", quote: "workers = 8"}]}}'
    plan >signed
    run -0 --separate-stderr hook-probe carry-out signed
    equal "$(cat app/app.conf app/note) $(echo app/*/* app/*.lock logs/*)" $'workers = 8\ndone app/data/rows app/*.lock logs/app.log'
    equal "$(report '[.outcome, .signed_by, .posture.posture, (.observed | length)]')" '["done","oncall","danger-only",1]'
    equal "$(stored call 'select(.input) | [.refused, .exit]' | paste -sd' ')" '[false,0] [true,77] [false,1] [false,0]'
    contains "$(told 1)" "Raise the workers to 8."
    contains "$(told 2)" '"rm -r data" is destructive'
    lacks "$(cat model/requests)$(hook-ledger cat)" write-credential-0123
    lacks "$(cat model/requests)" "read-only shell"
    contains "$(cards)" "Plan: Raise the workers"

    equal "$(hook-ledger export --since 2000-01-01 audit | jq -r '.signatures[].actor')" oncall
    mv signers allowed_signers
    sh -e <(sed -n '/^hook-ledger cat -k plan/,/^\.Ed/p' "$ROOT/man/hookline-work.7" | sed '$d; s/\\e/\\/g; s|/etc/hookline/||')
    mv allowed_signers signers
    run -69 --separate-stderr hook-probe carry-out signed
    contains "$(report .conclusion)" "it has been used already"
}

@test "what a plan could not do is reported with the setting that allows it, and a freeze stops it" {
    start_work_node
    printf '%s\n' '#!/bin/sh -e' "cd $PWD/app" 'exec 9>lock 8>lock' 'flock -n 9' 'flock -n 8 || ln -sfn "$1" current' >logs/deploy
    chmod +x logs/deploy
    mkdir -m 555 app/closed
    script "{calls: [sh(\"$PWD/logs/deploy v2\"), sh(\"touch $PWD/logs/new\"), sh(\"touch $PWD/app/closed/new\"),
        sh(\"curl -sS -d x $MODEL/\"), sh(\"sudo true\")]}" 'done'
    run -0 --separate-stderr hook-probe carry-out <(plan)
    unknown=$(report '.unknown[]')
    contains "$unknown" "\"write = $PWD/logs\" in [work]"
    contains "$unknown" "needs leave to write in $PWD/app/closed"
    contains "$unknown" "\" in [work] opens"
    contains "$unknown" "leave it to a signed fix"
    lacks "$unknown" "[probe]"
    sed -n 's/.*with the line "\(.*\)" in this.*/\1/p' <<<"$unknown" >policy

    script "{calls: [sh(\"$PWD/logs/deploy v2\"), $(cd_app 'until test -e go; do sleep 0.05; done'), $(cd_app 'touch late')]}" 'done'
    plan >signed
    hook-approve freeze --reason audit
    run -69 --separate-stderr hook-probe carry-out signed
    contains "$(report .conclusion)" "froze all fixes"
    hook-approve thaw
    background hook-probe carry-out signed >out 2>&1
    eventually test -L app/current
    hook-approve freeze
    touch app/go
    wait "$PID"
    [ ! -e app/late ]
    contains "$(jq -r 'select(.kind == "report").unknown[]' out)" "froze all fixes"
}

@test "without a good signature for this node and this hour, no model is asked and nothing can be written" {
    start_work_node
    refused() { # REASON, with the plan on stdin
        run -69 hook-probe carry-out --text
        contains "$(tr -s ' \n' ' ' <<<"$output")" "$1"
    }
    plan >signed
    ssh-keygen -q -t ed25519 -N '' -f stranger
    refused "The plan was refused" <<<'Raise the workers to 8.'
    refused "The plan was refused" < <(sed 's/to 8/to 9/' signed)
    refused "The plan was refused" < <(plan --key stranger)
    refused "it is for the node other" < <(plan --node other)
    refused "it expired" < <(HOOK_NOW=2020-01-01T00:00:00Z plan)
    refused "longest-life" < <(plan --life 48h)

    run -69 --separate-stderr hook-probe ask "Raise the workers."
    run -0 --separate-stderr hook-probe < <(cat signed && event e1)
    contains "$(report .conclusion)" "takes only a signed plan"
    run ! hook-probe exec -- touch "$PWD/app/new"
    run ! hook-probe exec -- cat "$PWD/token"
    [ ! -s model/requests ]

    sed -i 's/^write = app/write = ./' hookline.conf
    refused "name something narrower" <signed
    sed -i '/^posture/d' hookline.conf
    run -78 hook-probe carry-out signed
}

@test "a command that a crash cuts short is on record, and its plan is not taken up again" {
    start_work_node
    script "{calls: [$(cd_app 'touch begun && sleep 50')]}" 'done'
    plan >signed
    background hook-probe carry-out signed >/dev/null 2>&1
    eventually test -e app/begun
    kill -9 "$PID"
    wait "$PID" || true
    rm app/begun
    contains "$(stored intent .input.command)" "touch begun"
    run -0 --separate-stderr hook-probe </dev/null
    equal "$(report .ended_by)" interruption
    run -69 hook-probe follow "$(report .id)" "Go on."
    run -69 hook-probe carry-out signed
    [ ! -e app/begun ]
}

@test "a proposal becomes a plan, which is shown whole before it is signed" {
    ssh-keygen -q -t ed25519 -N '' -f key
    propose 'systemctl restart mail'
    hook-approve show --json "$PROPOSAL" >proposal
    run -77 on_terminal '[y/N]' '' hook-approve plan --node worker --key key proposal
    contains "$output" '| 1. systemctl restart mail'
    lacks "$output" SIGNATURE
    run -0 on_terminal '[y/N]' y hook-approve plan --node worker --key key proposal
    contains "$output" 'restart mail\n   Host'
    contains "$output" SIGNATURE
    run -64 setsid -w hook-approve plan --node worker --key key proposal
    contains "$output" "no terminal to ask on"
}

@test "a work node's guard allows routine changes and refuses destructive ones, however wrapped" {
    jq -Rc '{want: .[:index(" ")], command: .[index(" ") + 1:]}' >samples <<'END'
allow systemctl restart nginx.service && systemctl status nginx
allow kubectl -n shop rollout restart deployment/web
allow kubectl scale deployment web --replicas=3
allow kubectl -n shop delete pod web-1
allow docker compose restart web
allow cp -a /srv/app/a.conf /srv/app/a.conf.old; sed -i.bak -e 's/a/b/' /srv/app/a.conf
allow printf 'a\n' | tee -a /srv/app/list >>/srv/app/log
allow mkdir -p /srv/app/old && mv /srv/app/a.log /srv/app/old/ && gzip /srv/app/old/*.log
allow rm -f /srv/app/app.lock
allow git -C /srv/app commit -am 'Raise the limit' && git -C /srv/app push origin main
allow curl -fsS -X POST -H "Authorization: Bearer $TOKEN" http://app.example/-/reload
allow service nginx reload
allow git -C /srv/app switch --detach v1.2.2
allow docker service rollback web
deny service reboot start
deny service '*' stop
deny service ../../srv/app/script start
deny rm -rf /srv/app
deny rm /srv/app/*
deny for f in /srv/app/*; do rm "$f"; done
deny find /srv/app -delete
deny find /srv/app -exec rm {} \;
deny ls /srv/app | xargs rm
deny env timeout 5 sh -c 'rm -r /srv/app'
deny echo "$(rm --recursive /srv/app)"
deny mv /srv/app/* /tmp
deny chmod -R 777 /srv/app
deny truncate -s 0 /srv/app/db
deny dd if=/dev/zero of=/dev/sda
deny echo x >/dev/sda
deny cp /dev/zero /srv/app/db
deny mkfs.ext4 /dev/sda1
deny reboot
deny systemctl poweroff
deny systemctl start reboot.target
deny systemctl stop '*'
deny kubectl delete namespace shop
deny kubectl delete pod --all
deny kubectl apply --prune -f /srv/app
deny docker compose down -v
deny docker system prune
deny git push --force
deny git push origin +main
deny git push origin :main
deny git reset --hard
deny psql -c 'DROP TABLE orders'
deny redis-cli flushall
deny curl -X DELETE http://app.example/orders
deny curl -X POST http://app.example/api/v1/admin/tsdb/delete_series
deny curl -d x dict://app.example:6379/del:orders
deny sed -i '1e rm -r /srv/app' /srv/app/a.conf
deny python3 -c 'print(1)'
deny sh /srv/app/script
END
    equal "$(hook-guard classify --work <samples | jq -c 'select(.want != .decision)')" ""
    equal "$(hook-guard classify <samples | jq -r .decision | uniq -c | tr -s ' ')" " $(wc -l <samples) deny"
}
