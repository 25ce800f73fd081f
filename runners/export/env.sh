# Source this, and build from clean.
## settings.c picks the parts, and sets the variables between them.
# shellcheck shell=sh disable=SC2154,SC3028
## [tools]
# Only bash and zsh tell a sourced file where it is.
[ -z "${ZSH_VERSION-}" ] || optmatrix_file=$0
optmatrix_file=${OPTMATRIX_ENV:-${BASH_SOURCE:-$optmatrix_file}}
if [ ! -e "$optmatrix_file" ]; then
    echo 'optmatrix: error: the export has moved; set OPTMATRIX_ENV to its env.sh' >&2
    return 1
fi
OPTMATRIX_EXPORT=$(CDPATH='' cd "$(dirname "$optmatrix_file")" && pwd -P)

# The wrappers in bin/ add the flags and the profile, whatever becomes of the variables.
# make cannot take a path with spaces in a variable, and then finds them on PATH.
export PATH="$OPTMATRIX_EXPORT/bin:$PATH"
case $OPTMATRIX_EXPORT in
*[!A-Za-z0-9_./+@-]*) optmatrix_bin='' ;;
*) optmatrix_bin=$OPTMATRIX_EXPORT/bin/ ;;
esac
export CC="$optmatrix_bin$optmatrix_cc" CXX="${optmatrix_bin}c++" FC="${optmatrix_bin}gfortran"
export AR="${optmatrix_bin}ar" RANLIB="${optmatrix_bin}ranlib" NM="${optmatrix_bin}nm"
## [no flags]
# Set here, these would displace the project's own defaults.
unset CFLAGS CXXFLAGS FFLAGS LDFLAGS
## [flag]
[ -z "$optmatrix_bin" ] || CFLAGS="$CFLAGS $optmatrix_flag" CXXFLAGS="$CXXFLAGS $optmatrix_flag"
## [end]
unset OPTMATRIX_ENV optmatrix_file optmatrix_cc optmatrix_bin optmatrix_flag
