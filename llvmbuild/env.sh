# Source this from bash or zsh. It finds and checks the pinned LLVM and MLIR, in
# GF_LLVM_PREFIX or else Debian's prefix, and returns 1 with one sentence if
# they are not there.
#
# It sets LLVM_PREFIX and the variables of pin.env. For a prefix other than
# Debian's it exports CGO_CPPFLAGS and CGO_LDFLAGS, which go puts before the
# flags in capi. For Debian's it exports nothing, so the build cache is shared
# with a plain `go build`.

. "$(dirname "${BASH_SOURCE[0]:-$0}")/pin.env"
LLVM_PREFIX=${GF_LLVM_PREFIX:-$LLVM_DEBIAN_PREFIX}

# Prints what is wrong with LLVM_PREFIX, if anything.
gf_llvm_problem() {
	local release file
	release=$(sed -n 's/^#define LLVM_VERSION_STRING "\(.*\)"/\1/p' \
		"$LLVM_PREFIX/include/llvm/Config/llvm-config.h" 2>/dev/null) || true
	case $release in
	"$LLVM_VERSION".*) ;;
	"") echo "has no LLVM headers" && return ;;
	*) echo "has LLVM $release" && return ;;
	esac
	for file in include/mlir-c/IR.h lib/libLLVM.so lib/libMLIR.so lib/libMLIRCAPIIR.a; do
		[ -e "$LLVM_PREFIX/$file" ] || { echo "lacks $file" && return; }
	done
}

if [ -n "$(gf_llvm_problem)" ]; then
	echo "LLVM and MLIR $LLVM_VERSION are needed, but $LLVM_PREFIX $(gf_llvm_problem):" \
		"run \`apt-get install $LLVM_DEBIAN_PACKAGES\`, or set GF_LLVM_PREFIX and source llvmbuild/env.sh" >&2
	unset -f gf_llvm_problem
	return 1
fi
unset -f gf_llvm_problem

if [ "$LLVM_PREFIX" != "$LLVM_DEBIAN_PREFIX" ]; then
	LLVM_PREFIX=$(cd "$LLVM_PREFIX" && pwd)
	export GF_LLVM_PREFIX=$LLVM_PREFIX
	case " ${CGO_CPPFLAGS:-} " in
	*" -I$LLVM_PREFIX/include "*) ;;
	*)
		export CGO_CPPFLAGS="-I$LLVM_PREFIX/include${CGO_CPPFLAGS:+ $CGO_CPPFLAGS}"
		export CGO_LDFLAGS="-L$LLVM_PREFIX/lib -Wl,-rpath,$LLVM_PREFIX/lib${CGO_LDFLAGS:+ $CGO_LDFLAGS}"
		;;
	esac
fi
