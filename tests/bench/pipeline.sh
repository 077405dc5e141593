#!/bin/bash
# The whole pipeline, from the door to the ledger and a channel, with no model.
# BENCH_ALERTS sets the size of the storm, a multiple of 400.
. tests/bench/common.bash
alerts=${BENCH_ALERTS:-60000} batch=20 rounds=3
stages=(hook-ledger hook-adapt hook-judge hook-probe hook-approve hook-notify)

# The certificate joins the system's, since reading those is much of what TLS costs in memory.
make_certificate() {
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=channel -addext subjectAltName=IP:127.0.0.1 \
        -keyout "$scratch/channel.key" -out "$scratch/channel.pem" 2>/dev/null
    export SSL_CERT_FILE=$scratch/trusted.pem
    cat /etc/ssl/certs/ca-certificates.crt "$scratch/channel.pem" >"$SSL_CERT_FILE"
}

# hook-run finds its stages beside itself. These add "NAME PEAK_KIB USER SYSTEM" to "usage" as they
# end, their workers included, and share a lock until then.
meter_stages() {
    local name
    mkdir "$scratch/bin"
    cp build/bin/hook-run "$scratch/bin"
    for name in "${stages[@]}"; do
        printf '#!/bin/bash\nexec flock -o -s %q /usr/bin/time -qa -o %q -f %q %q "$@"\n' \
            "$scratch/running" "$scratch/usage" "$name %M %U %S" "$PWD/build/bin/$name" \
            >"$scratch/bin/$name"
        chmod +x "$scratch/bin/$name"
    done
}

meter_door() {
    awk -v hertz="$(getconf CLK_TCK)" 'FILENAME ~ /stat$/ { times = $14 / hertz " " $15 / hertz }
        /^VmHWM/ { print "hook-recv", $2, times }' "/proc/$1/stat" "/proc/$1/status"
}

is_drained() {
    flock "$scratch/running" true
    [ "$(sql "SELECT position >= (SELECT max(position) FROM records WHERE kind = 'receipt')
        FROM cursors WHERE name = 'run'")" = 1 ] && flock "$scratch/running" true
}

expect() { [ "$2" -eq "$3" ] || die "$1: $2, not $3. $(tail -n 5 "$HOOK_STATE"/*.log)"; }

# Every alert is a judged event, and each that was let through is in a card or waits for a digest.
check_ledger() {
    local events="FROM records AS event JOIN contents USING (position) WHERE kind = 'event'"
    expect 'judged alerts' "$(sql "SELECT count(*) $events AND line ->> 'verdict' NOT NULL")" "$1"
    expect episodes "$(sql "SELECT count(DISTINCT episode) $events")" $(($1 / 2))
    expect 'alerts with no card' "$(sql "SELECT count(*) $events AND line ->> 'held' IS NULL
        AND id NOT IN (SELECT cause FROM records WHERE kind = 'delivery' AND cause NOT NULL
            UNION SELECT card ->> 'record' FROM outbox WHERE state = 'folded')")" 0
    expect 'cards taken' "$(wc -l <"$scratch/cards")" \
        "$(hook-ledger cat -k delivery | grep -c '"state":"sent"')"
    hook-ledger verify >/dev/null
}

# storm ALERTS PER_POST sets seconds and cpu_seconds, and adds to "usages".
storm() {
    local began
    rm -rf "$HOOK_STATE" "$scratch"/{usage,cards,port,log}
    start python3 tests/bench/pipeline_channel.py "$scratch"
    await test -s "$scratch/port"
    printf '%s\n' '[source prom]' 'auth = bearer' 'secret = sesame' '[recv]' "start = $scratch/bin/hook-run" \
        '[channel ops]' 'type = webhook' "url = https://127.0.0.1:$(cat "$scratch/port")/" >"$HOOK_CONFIG"
    start hook-recv -l 127.0.0.1:0
    await grep -q 'listening on' "$scratch/log"
    began=$(python3 tests/bench/pipeline_sender.py "$(sed -n 's/.*listening on .*://p' "$scratch/log")" "$@")
    await is_drained
    seconds=$(calc "$(date -r "$scratch/usage" +%s.%N) - $began" 2)
    meter_door "${started[1]}" >>"$scratch/usage"
    cpu_seconds=$(awk '{ sum += $3 + $4 } END { print sum }' "$scratch/usage")
    cat "$scratch/usage" >>"$scratch/usages"
    stop_all
    check_ledger "$1"
}

# rates WHAT PER_POST leaves the medians in seconds and cpu_seconds.
rates() {
    local round times=() cpu_times=()
    for ((round = 0; round < rounds; round++)); do
        storm "$alerts" "$2"
        times+=("$seconds") cpu_times+=("$cpu_seconds")
    done
    seconds=$(printf '%s\n' "${times[@]}" | percentile 50)
    cpu_seconds=$(printf '%s\n' "${cpu_times[@]}" | percentile 50)
    row "$1" "$(calc "$alerts / $seconds") /s" '' '>= 2000' '>= 4000'
    row '  by CPU time' "$(calc "$alerts / $cpu_seconds") /CPU s"
    row '  in the slowest round' "$(calc "$alerts / $(printf '%s\n' "${times[@]}" | percentile 100)") /s"
}

export HOOK_CONFIG=$scratch/hookline.conf
make_certificate
meter_stages

rates "alerts, $batch to a POST" "$batch"
storm $((alerts / 10)) 1
small_seconds=$seconds small_cpu_seconds=$cpu_seconds
rates 'alerts, one to a POST' 1
row 'time for ten times the alerts' "$(calc "$seconds / $small_seconds" 1) x" '' '<= 12'
row '  by CPU time' "$(calc "$cpu_seconds / $small_cpu_seconds" 1) x" '' '<= 12'
for name in hook-recv "${stages[@]}"; do
    peak=$(awk -v name="$name" '$1 == name { print $2 }' "$scratch/usages" | percentile 100)
    limit=$([[ $(ldd "build/bin/$name") = *libcurl* ]] && echo '32 (libcurl)' || echo 16)
    row "peak memory of $name" "$(calc "$peak / 1024" 1) MB" '' "< $limit"
done

cat <<END
A sender on the same cores posts $alerts Alertmanager alerts of 40 rules over 32 connections: half
are new conditions, a quarter restatements, a quarter recoveries; a tenth are critical. The door
syncs, and starts hook-run, with the default settings, no model and a webhook over TLS, so most
cards fold into digests. The time runs from the first POST until the last stage has ended. Then
every alert must be in the ledger, judged, and if let through be in a card or wait for a digest.
A rate is the median of $rounds rounds, each from an empty ledger.
CPU time is that of the door and all stages; a peak is the greatest of a program and its workers.
Ten times the alerts is against $((alerts / 10)), one to a POST; the costs of starting fall on both.
END
