# For the benchmarks that time the answers of hook-ledger and hook-board. Source common.bash first.
# shellcheck disable=SC2154 # That sets scratch.
runs=9

# milliseconds COMMAND... prints the median time of several runs, and leaves the output in "out".
milliseconds() {
    local run began
    for ((run = 0; run < runs; run++)); do
        rm -f "$scratch/out" # Or freeing the last output would be timed.
        began=${EPOCHREALTIME/./}
        "$@" >"$scratch/out"
        echo $(((${EPOCHREALTIME/./} - began) / 1000))
    done >"$scratch/times"
    [ -s "$scratch/out" ] || die "$* printed nothing"
    percentile 50 <"$scratch/times"
}

# timed WHAT TARGET COMMAND...
timed() {
    local taken
    taken=$(milliseconds "${@:3}")
    row "$1" "$taken ms" '' "$2"
}
quick() { timed "$1" '< 50' "${@:2}"; }

# ask_for ADDRESS [FORM] makes the request that serve gives to hook-board.
ask_for() {
    local method=GET form=${2-}
    [ -z "$form" ] || method=POST
    printf '%s\r\n' "$method /$1 HTTP/1.1" 'Host: localhost' "Cookie: ${cookie-}" 'Connection: close' \
        'Content-Type: application/x-www-form-urlencoded' "Content-Length: ${#form}" '' >"$scratch/request"
    printf %s "$form" >>"$scratch/request"
}
serve() { hook-board <"$scratch/request"; }
answered() { grep -q "^HTTP/1.1 $1" "$scratch/out" || die "$(head -qn 1 "$scratch"/{request,out})"; }

sign_in() {
    ask_for sign-in "token=$(hook-board issue bench)"
    cookie=$(serve | sed -n 's/^Set-Cookie: \([^;]*\).*/\1/ip')
}
