# Sourced by the scripts beside it. It moves to the repository's root, installs
# what a build lacks, and sets the variables of llvmbuild/env.sh.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() {
	echo "$*" >&2
	exit 1
}

has() { command -v "$1" >/dev/null; }

# install_packages PACKAGE... installs Debian packages, and says so.
install_packages() {
	[ $# -gt 0 ] || return 0
	has apt-get || die "This needs what Debian calls: $*. Install the equivalents; see docs/building.md."
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	if [ "$(id -u)" != 0 ]; then
		has sudo || die "Some packages are missing. As root, run: apt-get install $*"
		as_root=(sudo "${as_root[@]}")
	fi
	echo "Installing with apt-get: $*" >&2
	if [ -z "${package_lists_updated:-}" ]; then
		"${as_root[@]}" apt-get -q update >&2
		package_lists_updated=yes
	fi
	"${as_root[@]}" apt-get -q install -y --no-install-recommends "$@" >&2 ||
		die "apt-get could not install: $*. See docs/building.md for other ways to get them."
}

# need COMMAND:PACKAGE... installs the package of each command that is missing.
need() {
	local pair missing=()
	for pair; do
		has "${pair%%:*}" || missing+=("${pair#*:}")
	done
	install_packages ${missing[@]+"${missing[@]}"}
}

has_llvm() {
	local tool
	(. llvmbuild/env.sh) 2>/dev/null || return 1
	for tool in mlir-opt mlir-runner FileCheck lit; do
		[ -x "$LLVM_DEBIAN_PREFIX/bin/$tool" ] || return 1
	done
}

has go || die "Go $(sed -n 's/^go //p' go.mod) or later is needed, and is not on the PATH."
need g++:g++
. llvmbuild/pin.env
# A prefix that the user chose is only checked.
if [ "${GF_LLVM_PREFIX:-$LLVM_DEBIAN_PREFIX}" = "$LLVM_DEBIAN_PREFIX" ] && ! has_llvm; then
	install_packages $LLVM_DEBIAN_PACKAGES
fi
. llvmbuild/env.sh
export CGO_ENABLED=1
