#!/usr/bin/env bash
# Install edgepose as a service on 64-bit Raspberry Pi OS (Bookworm or Trixie). Safe to run again.
set -euo pipefail

usage() {
    cat <<'END'
usage: sudo tools/install.sh [--bundle FILE] [--mqtt URL] [--serial PORT] [--source SOURCE]
                             [--wheel FILE | --wheels DIR]
       sudo tools/install.sh --save-wheels DIR [--wheel FILE]
       sudo tools/install.sh --uninstall [--purge]

  --bundle FILE      the bundle to track with; it replaces the installed one
  --mqtt, --serial, --source
                     set these in a new configuration; an existing one is never changed
  --wheel FILE       take this edgepose wheel, from `make wheels`, and compile nothing
  --wheels DIR       install offline, from the wheels in DIR
  --save-wheels DIR  fill DIR for --wheels, on a connected device with the same OS
  --uninstall        remove the service; with --purge, its configuration, bundle and state too
END
}

SOURCE_TREE=$(cd "$(dirname "$0")/.." && pwd)
PREFIX=/opt/edgepose
ETC=/etc/edgepose
STATE=/var/lib/edgepose
CONFIG=$ETC/edgepose.toml
BUNDLE=$ETC/bundle.epb
UNIT=/etc/systemd/system/edgepose.service
RULES=/etc/udev/rules.d/99-edgepose.rules
PYTHON=/usr/bin/python3 # the one that apt's picamera2 belongs to

say() { echo "install.sh: $*" >&2; }
fail() { say "$@"; exit 1; }
booted() { [[ -d /run/systemd/system ]]; }
as_service() { (cd / && runuser -u edgepose -- "$@"); }

bundle='' wheel='' wheels='' saved_wheels='' uninstall='' purge='' settings=()
while (($#)); do
    case $1 in
        --bundle | --wheel | --wheels | --save-wheels | --mqtt | --serial | --source)
            (($# > 1)) || fail "$1 needs a value"
            case $1 in
                --bundle) bundle=$2 ;;
                --wheel) wheel=$2 ;;
                --wheels) wheels=$2 ;;
                --save-wheels) saved_wheels=$2 ;;
                *) settings+=("${1#--}" "$2") ;;
            esac
            shift
            ;;
        --uninstall) uninstall=yes ;;
        --purge) purge=yes ;;
        -h | --help) usage; exit ;;
        *) fail "unknown option $1; see --help" ;;
    esac
    shift
done

remove() {
    if [[ -e $UNIT ]]; then
        if booted; then systemctl stop edgepose; fi
        systemctl disable --quiet edgepose
    fi
    rm -rf "$PREFIX" "$UNIT" "$RULES" /usr/local/bin/edgepose
    if booted; then systemctl daemon-reload; fi
    if [[ $purge ]]; then
        rm -rf "$ETC" "$STATE" "$UNIT.d"
        if id edgepose &>/dev/null; then userdel edgepose; fi
        say "removed"
    else
        say "removed; $ETC and $STATE are kept (--purge removes them)"
    fi
}

install_system_packages() {
    local packages=(python3-venv python3-numpy)
    [[ $wheel ]] || packages+=(python3-dev gcc libc6-dev)
    apt-get update -qq
    if [[ $(apt-cache policy python3-picamera2) == *Candidate:\ [0-9]* ]]; then
        packages+=(python3-picamera2)
    else
        say "apt has no python3-picamera2 here: USB and network cameras will work, Pi camera modules will not"
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

# picamera2 is compiled against the system's numpy, so pip must not put another in front of it.
make_environment() {
    local version
    version=$($PYTHON -c 'import numpy; print(numpy.__version__)') || fail "first: apt install python3-numpy"
    $PYTHON -m venv --system-site-packages "$release" || fail "first: apt install python3-venv"
    numpy="numpy==$version"
}

collect_wheels() {
    if [[ $wheel ]]; then
        "$release/bin/pip" download --quiet --only-binary :all: --dest "$1" "$wheel" "$numpy" ||
            fail "cannot use $wheel: it must be for $($PYTHON --version) on $(uname -m), and pip needs the network"
        return
    fi
    # From a copy, so that root leaves no build files in the user's checkout.
    mkdir "$scratch/source"
    cp -r "$SOURCE_TREE"/{edgepose,setup.py,pyproject.toml,MANIFEST.in,README.md,LICENSE} "$scratch/source"
    say "compiling, which takes a few minutes on a Pi; --wheel spares that"
    "$release/bin/pip" wheel --quiet --prefer-binary --wheel-dir "$1" "$scratch/source" "$numpy"
}

write_config() {
    $PYTHON - "$SOURCE_TREE/systemd/edgepose.toml" "${settings[@]}" >"$scratch/config" <<'END'
import json, re, sys
text = open(sys.argv[1]).read()
for key, value in zip(sys.argv[2::2], sys.argv[3::2]):
    text = re.sub(rf"(?m)^#?{key} = .*$", lambda _: f"{key} = {json.dumps(value, ensure_ascii=False)}", text)
print(text, end="")
END
    replace "$scratch/config" "$CONFIG" 640 edgepose
}

# Replace a file in one step, and remember how to undo that.
replace() {
    if [[ -e $2 ]]; then cp -a "$2" "$scratch/old-${#replaced[@]}"; fi
    replaced+=("$2")
    install -D -m "$3" -g "$4" "$1" "$2.new"
    sync "$2.new"
    mv -f "$2.new" "$2"
}

point_at() {
    ln -sfn "$1" "$PREFIX/current.new"
    mv -Tf "$PREFIX/current.new" "$PREFIX/current"
}

finish() {
    local status=$? index
    set +e
    if [[ ! $installed ]]; then
        for index in "${!replaced[@]}"; do
            if [[ -e $scratch/old-$index ]]; then mv -f "$scratch/old-$index" "${replaced[index]}"; else rm -f "${replaced[index]}"; fi
        done
        if [[ $switched && $previous ]]; then
            point_at "$previous"
            if booted; then systemctl daemon-reload && systemctl restart edgepose; fi
        elif [[ $switched ]]; then
            if booted; then systemctl stop edgepose; fi
            rm -f "$PREFIX/current"
        fi
        rm -rf "$release"
        if ((status)); then say "failed; ${previous:+the old version is still in place and }nothing was changed"; fi
    fi
    rm -rf "$scratch"
}

((EUID == 0)) || fail "run it with sudo"
[[ ! $purge || $uninstall ]] || fail "--purge goes with --uninstall"
if [[ $uninstall ]]; then remove; exit; fi
[[ $(getconf LONG_BIT) == 64 ]] || fail "this needs the 64-bit Raspberry Pi OS: the kernels and OpenCV's wheels are for 64 bits"
[[ ! $bundle || -f $bundle ]] || fail "$bundle is not a file"
[[ $bundle || $saved_wheels || -e $CONFIG ]] || fail "give --bundle FILE; edgepose-build makes one on a workstation"
[[ ! $wheel || ! $wheels ]] || fail "give --wheel or --wheels, not both"
[[ ! $wheel || (-f $wheel && ${wheel##*/} == edgepose-*.whl) ]] || fail "$wheel is not an edgepose wheel: see make wheels"
[[ ! $wheels ]] || compgen -G "$wheels/edgepose-*.whl" >/dev/null || fail "$wheels has no edgepose wheel: see --save-wheels"

umask 022
mkdir -p "$PREFIX/releases"
exec 9<"$PREFIX"
flock --nonblock 9 || fail "another install is running"
# A virtual environment cannot be moved, so each is made in place and a link says which one runs.
release=$(mktemp -d "$PREFIX/releases/$(date +%Y%m%d)-XXXX")
chmod 755 "$release"
scratch=$(mktemp -d -p /var/tmp)
previous=$(readlink "$PREFIX/current" || true) replaced=() switched='' installed=''
trap finish EXIT

[[ $wheels ]] || install_system_packages
make_environment
if [[ $saved_wheels ]]; then collect_wheels "$saved_wheels"; say "saved in $saved_wheels"; exit; fi
if [[ ! $wheels ]]; then wheels=$scratch/wheels; collect_wheels "$wheels"; fi
"$release/bin/pip" install --quiet --no-index --find-links "$wheels" edgepose "$numpy"

id edgepose &>/dev/null || useradd --system --user-group --groups video,dialout --home-dir "$STATE" --shell /usr/sbin/nologin edgepose
# Made now, because systemd cannot make it once the root is read-only.
install -d -m 700 -o edgepose -g edgepose "$STATE"
if [[ ! -e $CONFIG ]]; then
    write_config
elif ((${#settings[@]})); then
    say "keeping $CONFIG as it is: edit it to change the source or the outputs"
fi
if [[ $bundle ]]; then replace "$bundle" "$BUNDLE" 640 edgepose; fi
as_service "$release/bin/edgepose" doctor --config "$CONFIG" --only versions bundle

replace "$SOURCE_TREE/systemd/edgepose.service" "$UNIT" 644 root
replace "$SOURCE_TREE/firmware_cfg/99-edgepose.rules" "$RULES" 644 root
sync -f "$release"
switched=yes
point_at "$release"
if booted; then
    udevadm control --reload && udevadm trigger --subsystem-match=tty --subsystem-match=dma_heap
    systemctl daemon-reload
    # The service is ready before its first frame, so watch that the same process lives through some.
    if ! { systemctl restart edgepose && pid=$(systemctl show --value -p MainPID edgepose) && sleep 5 &&
        systemctl is-active --quiet edgepose && [[ $pid == "$(systemctl show --value -p MainPID edgepose)" ]]; }; then
        journalctl --no-pager --unit edgepose --lines 5 >&2 || true
        fail "the service did not start"
    fi
fi
systemctl enable --quiet edgepose
ln -sf "$PREFIX/current/bin/edgepose" /usr/local/bin/edgepose
installed=yes
find "$PREFIX/releases" -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
say "installed. Settings: $CONFIG. Log: journalctl -u edgepose -f"
