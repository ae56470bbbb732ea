# Throwaway PostgreSQL servers on loopback. Sourced by .ci/run.

find_postgres() { printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Takes a program's path and its Debian package.
install_if_missing() {
  [[ -x $1 ]] && return
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$2" >/dev/null
}

# PostgreSQL refuses to run as root.
as_postgres() { if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi; }

# Takes a new folder's path. Sets postgres_url, and pg_ctl to a command that takes `stop` or `start`.
start_postgres() {
  install_if_missing "$(find_postgres)/initdb" postgresql
  local home=$1 port
  mkdir "$home"
  if ((EUID == 0)); then chmod o+x "$home/.." && chown nobody "$home"; fi

  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })")
  as_postgres "$(find_postgres)/initdb" --pgdata "$home/data" --username postgres --auth trust \
    --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
  pg_ctl="$(find_postgres)/pg_ctl --pgdata $home/data --log $home/log --wait --silent"
  # fsync only matters when the machine itself goes down, which no test does.
  pg_ctl+=" --options '-h 127.0.0.1 -p $port -k $home -c max_connections=300 -c fsync=off'"
  if ((EUID == 0)); then pg_ctl="runuser -u nobody -- $pg_ctl"; fi
  (cd / && sh -c "$pg_ctl start")
  postgres_url=postgres://postgres@127.0.0.1:$port/postgres
}

# Takes the folder that the server was started in.
stop_postgres() {
  [[ ! -e $1/data/postmaster.pid ]] ||
    as_postgres "$(find_postgres)/pg_ctl" --pgdata "$1/data" --mode immediate --silent stop
}
