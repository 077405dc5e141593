# The files of examples/launchers, under the real programs.

load ../common
load ../door
load peers

# survives_burst LAUNCHER MODE
survives_burst() {
    configure_door
    configure <<<'idle = 1s'
    "start_$1" "$2"
    burst 500 500 >acknowledged
    equal "$(count receipt)" 500
    all_stored acknowledged
}

# starts_again LAUNCHER
starts_again() {
    configure_door
    configure <<<'idle = 200ms'
    "start_$1" wait
    equal "$(post prom one "$BEARER")" 200
    eventually no_door
    equal "$(post prom two "$BEARER")" 200
    equal "$(stored receipt .body)" $'one\ntwo'
}

# refuses_while_broken LAUNCHER MODE
refuses_while_broken() {
    configure_door
    configure <<<'idel = 1s'
    with_faults "FAULT_SYSLOG=$PWD/syslog"
    "start_$1" "$2"
    equal "$(post prom early "$BEARER")" 503
    lacks "$(cat reply.head reply)" idel
    contains "$(cat syslog)" 'hookline.conf:6:'
    sed -i s/idel/idle/ "$HOOK_CONFIG"
    eventually answers 200 post prom late "$BEARER"
}

# takes_jobs LAUNCHER
takes_jobs() {
    configure_door
    configure <<<$'idle = 200ms\nsocket = jobs.sock'
    "start_$1" wait
    eventually test -S jobs.sock
    run -1 hook-post job backup -- false
    equal "$output$(stored receipt .source)" "job:$(id -un)"
}

@test "inetd opens the job socket, to every user" {
    takes_jobs inetd
    equal "$(stat -c %a jobs.sock)" 666
}

@test "systemd's activation opens the job socket" { takes_jobs systemd; }

@test "xinetd, wait: 500 posts at once are all stored" { survives_burst xinetd wait; }
@test "xinetd, nowait: 500 posts at once are all stored" { survives_burst xinetd nowait; }
@test "inetd, wait: 500 posts at once are all stored" { survives_burst inetd wait; }
@test "inetd, nowait: 500 posts at once are all stored" { survives_burst inetd nowait; }
@test "systemd's activation: 500 posts at once are all stored" { survives_burst systemd wait; }

@test "xinetd, wait: and when each sync takes 5 ms" {
    with_faults FAULT_SYNC_MS=5
    survives_burst xinetd wait
}

@test "xinetd, nowait: and when each sync takes 5 ms" {
    with_faults FAULT_SYNC_MS=5
    survives_burst xinetd nowait
}

@test "inetd, wait: and when each sync takes 5 ms" {
    with_faults FAULT_SYNC_MS=5
    survives_burst inetd wait
}

@test "inetd, nowait: and when each sync takes 5 ms" {
    with_faults FAULT_SYNC_MS=5
    survives_burst inetd nowait
}

@test "xinetd starts a new door after an idle exit" { starts_again xinetd; }
@test "inetd starts a new door after an idle exit" { starts_again inetd; }
@test "xinetd, nowait: a broken file is a 503 and a line in syslog" { refuses_while_broken xinetd nowait; }
@test "inetd, wait: a broken file is a 503 and a line in syslog" { refuses_while_broken inetd wait; }

@test "systemd finds no fault in the units" {
    shipped hook-recv.socket >./hook-recv.socket
    shipped hook-recv.service >./hook-recv.service
    run -0 systemd-analyze verify --man=no ./hook-recv.socket ./hook-recv.service
    lacks "$output" hook-recv
}

@test "nginx carries a large body over TLS, says 503 for a dead door, and logs no token" {
    configure_door
    configure <<<$'[source url]\nauth = token\nsecret = sesame'
    start_door
    start_nginx nginx.conf
    head -c 5000000 /dev/zero | tr '\0' x >large
    equal "$(post 'url?token=sesame' @large)" 200
    equal "$(stored receipt '.body | length')" 5000000
    equal "$(post 'url?token=wrong' @large)" 401
    equal "$(ask /healthz)" 200
    kill "$DOOR"
    wait "$DOOR"
    equal "$(post 'url?token=sesame' late)" 503
    contains "$(cat reply.head)" Retry-After
    lacks "$(cat nginx.log launcher.log door.log)" sesame
}
