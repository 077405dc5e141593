#!/bin/sh
# usage: weigh.sh PORT ADDRESS WORD <SNAPSHOT-OF-SOCKETS
# Says who listens on the port, and whether it would answer a client that called ADDRESS. With a
# WORD, the alert says that the port is taken.
# shellcheck disable=SC2016 # The single quotes hold awk.

PORT=$1 ADDRESS=$2 TAKEN=$3 analyse '
    $1 == "listener" && field("port") == ENVIRON["PORT"] {
        if (holder == "") holder = field("pid") == "?" ? "a process of the user " field("user") : who()
        address = field("address")
        if (address ~ /^(0\.0\.0\.0|::)$/ || address == ENVIRON["ADDRESS"]) reached = 1
        if (address !~ /^(127\.|::1$)/) outward = 1
        if (field("state") == "T") fault = "has been stopped by a signal"
        else if (field("protocol") == "tcp" && field("waiting") + 0 >= 2) fault = "is not accepting: " field("waiting") " connections wait"
    }
    $1 == "listener" || $1 == "none" { seen = 1 }
    END {
        called = ENVIRON["ADDRESS"]
        if (fault == "" && !reached && called != "" && (called ~ /^127\./ || (!outward && called != "localhost")))
            fault = "listens only on " address ", while the alert is about " called
        if (holder != "") print "holder: " holder
        else if (seen) print "no listener"
        if (holder != "" && fault != "") print "fault: " fault
        if (holder != "" && ENVIRON["TAKEN"] != "") print "wanted by another"
    }'
