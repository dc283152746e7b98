#!/bin/sh
# What `make install` does: install.sh FOLDER PREFIX LIBDIR DESTDIR LIBRARY SONAME BUILD VERSION.
# The three places start from FOLDER if they are relative. Any of them may hold spaces.
set -eu

from=$1 library=$5 soname=$6 build=$7 version=$8

# Not every shell expands the ~ of PREFIX=~/.local.
absolute() {
    case $1 in
    "" | /*) printf %s "$1" ;;
    "~" | "~/"*) printf %s "$HOME${1#?}" ;;
    *) (cd "$from" && realpath --canonicalize-missing --no-symlinks -- "$1") ;;
    esac
}

# pkg-config splits its flags as a shell does, and # starts a comment.
escaped() { printf %s "$1" | sed 's/[[:space:]\\"#'\'']/\\&/g'; }

prefix=$(absolute "$2")
libdir=$(absolute "$3")
stage=$(absolute "$4")

install -d "$stage$libdir/pkgconfig" "$stage$prefix/include"
install -m 644 include/oilproof.h "$build/oilproof_nist.h" "$stage$prefix/include"
for folder in "$build"/nist/*; do
    install -D -m 644 "$folder/api.h" "$stage$prefix/include/oilproof/${folder##*/}/api.h"
done
install -m 755 "$library" "$stage$libdir/$soname"
ln -sf "$soname" "$stage$libdir/liboilproof.so"

cat >"$stage$libdir/pkgconfig/oilproof.pc" <<END
prefix=$(escaped "$prefix")
libdir=$(escaped "$libdir")
includedir=\${prefix}/include

Name: oilproof
Description: Oil-and-vinegar signatures with proved kernels
Version: $version
Libs: -L\${libdir} -loilproof
Cflags: -I\${includedir}
END
chmod 644 "$stage$libdir/pkgconfig/oilproof.pc"

# CMake's files name the headers from their own place, so the whole tree may be moved.
package=$stage$libdir/cmake/oilproof
includes=$(realpath --canonicalize-missing --no-symlinks --relative-to="$libdir" "$prefix/include")
install -d "$package"
install -m 644 cmake/oilproofConfig.cmake cmake/oilproofConfigVersion.cmake "$package"
cat >"$package/oilproofInstalled.cmake" <<END
set(_oilproof_version $version)
set(_oilproof_soname $soname)
set(_oilproof_includes [=[$includes]=])
set(_oilproof_sets $(cd "$build/nist" && echo *))
END
chmod 644 "$package/oilproofInstalled.cmake"
echo "installed liboilproof in $stage$libdir, and its headers in $stage$prefix/include"
