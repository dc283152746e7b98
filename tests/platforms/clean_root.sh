#!/bin/bash
# clean_root.sh SUITE ARCHITECTURE USER COMMAND...
#
# Runs each shell command in a clone of this checkout, inside a new Debian root that has only what
# the README asks for: Python, make and git. USER is root, or the name of an account to make, which
# has no sudo. If a command stops and names packages, root installs those and the command runs again.
# The root is deleted afterwards, unless KEEP_ROOT names a folder for it. One found there is reused.
set -euo pipefail

suite=$1 architecture=$2 user=$3
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)

# The mounts and the processes live in namespaces that end with the run.
if [ $$ != 1 ]; then
    [ "$(id -u)" = 0 ] || { echo "Making a Debian root needs root: use sudo" >&2; exit 2; }
    if [ -z "${KEEP_ROOT:-}" ]; then
        KEEP_ROOT=$(mktemp -d -p "${TMPDIR:-/var/tmp}" oilproof-root.XXXXXX)
        trap 'rm -rf --one-file-system "$KEEP_ROOT"' EXIT
    fi
    KEEP_ROOT=$KEEP_ROOT unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
    exit
fi
shift 3
root=$KEEP_ROOT clone=/srv/oilproof

inside() {
    local who=$1 home=/home/$1
    [ "$who" != root ] || home=/root
    chroot --userspec="$who:$who" "$root" env -i -C "$clone" HOME="$home" USER="$who" \
        PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive sh -c "$2" </dev/null
}

# Where systemd runs, installing qemu has done this for the whole machine.
if [ "$architecture" = arm64 ]; then
    formats=/proc/sys/fs/binfmt_misc
    mount -t binfmt_misc none $formats
    [ -e $formats/qemu-aarch64 ] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >$formats/register
fi

if [ ! -e "$root/etc/debian_version" ]; then
    mmdebstrap --quiet --mode=root --variant=minbase --architectures="$architecture" \
        --skip=check/qemu --include=ca-certificates,git,make,python3 "$suite" "$root"
    chmod 755 "$root"
    # It reaches the package registries as this machine does.
    for file in /etc/hosts /etc/pip.conf /usr/local/share/ca-certificates; do
        [ ! -e $file ] || cp -RL --parents $file "$root"
    done
    chroot "$root" update-ca-certificates >/dev/null
    [ "$user" = root ] || chroot "$root" useradd --create-home --user-group "$user"
    git init --quiet "$root$clone"
fi
mount -t proc none "$root/proc"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"

# The last commit, with the edits of tracked files since.
edited=$(git -C "$checkout" -c user.name=test -c user.email=test@example.com stash create)
in_clone=(git -C "$root$clone" -c safe.directory='*')
"${in_clone[@]}" fetch --quiet "$checkout" "${edited:-HEAD}"
# Or else each file that chown has touched would be written again, and the library be stale.
"${in_clone[@]}" update-index -q --refresh || true
"${in_clone[@]}" checkout --quiet --force FETCH_HEAD
inside root "chown -R $user: ."

said=$root/root/said.txt
for command; do
    echo "== $suite, $architecture, $user: $command"
    installed=
    until inside "$user" "$command" 2>&1 | tee "$said"; do
        wanted=$(sed -n 's/^Missing packages. As root, run: //p' "$said")
        [ -n "$wanted" ] && [ "$wanted" != "$installed" ] || exit 1
        echo "== as root: $wanted"
        inside root "apt-get update -qq && $wanted -qq -y --no-install-recommends >/dev/null"
        installed=$wanted
    done
done
echo "== $suite, $architecture, $user: passed"
