## Parts of a server's run, for people to paste and for a bug's reproducer.
# shellcheck shell=sh disable=SC2154 # run_script.c sets $server and $served, and defines is_ready
## [port] Below the ports that the kernel deals out to connections.
export OM_PORT=$((20000 + $$ % 10000))
while grep -qs ":$(printf %04X $OM_PORT) " /proc/net/tcp /proc/net/tcp6; do OM_PORT=$((OM_PORT + 1)); done
## [wait] Workers and daemons are known by their binary, which nothing else runs from $B.
# shellcheck disable=SC3013 # every sh has -ef
servers() {
    ! kill -0 "$server" 2>/dev/null || echo "$server"
    for p in /proc/[0-9]*; do [ ! "$p/exe" -ef "$served" ] || echo "${p#/proc/}"; done
}
trap 'kill $(servers) 2>/dev/null || :
    for _ in $(seq 600); do [ "$(servers)" ] || break; sleep 0.05; done
    kill -9 $(servers) 2>/dev/null || :' EXIT
trap 'exit 1' HUP INT TERM
tries=0
until is_ready >/dev/null 2>&1; do
    [ "$(servers)" ] || tries=1200
    [ $((tries += 1)) -lt 1200 ] || { echo 'The server did not get ready.' >&2; exit 1; }
    sleep 0.05
done
