# shellcheck shell=bash
# Gives a script a folder, $scratch, and a daemon of $SUDOKUD_BINARY on loopback, at $address.
# Both go when the script ends.
scratch=$(mktemp -d)
touch "$scratch/daemon.log"
"$SUDOKUD_BINARY" serve --listen 127.0.0.1:0 --metrics-listen off --log-format json \
    2>"$scratch/daemon.log" &
daemon=$!
trap 'kill "$daemon"; wait; rm -rf "$scratch"' EXIT

address=
for _ in {1..600}; do
    address=$(sed -n 's/.*"address":"\([^"]*\)".*/\1/p;T;q' "$scratch/daemon.log")
    [ -z "$address" ] || return 0
    kill -0 "$daemon" || break
    sleep 0.1
done
cat "$scratch/daemon.log" >&2
exit 1
