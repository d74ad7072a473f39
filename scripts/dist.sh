#!/bin/sh
# dist.sh BUILD: packs the source, what is built there, and the portable wheel into BUILD/dist.
set -eu
cd "$(dirname "$0")/.."
umask 022
version=$("$1/tensorloupe" --version | cut -d' ' -f2)
out=$1/dist
rm -rf "$out"
mkdir -p "$out/root/DEBIAN" "$out/debian"

said=$("$1/packagers/bin/hatchling" build -t sdist -d "$out" 2>&1) || { echo "$said" >&2 && exit 1; }
package/portable_wheel.sh "$1" "$out"

make -s install BUILD="$1" DESTDIR="$out/root" PREFIX=/usr
cd "$out"
home=usr/lib/tensorloupe
strip "root/$home/tensorloupe" "root/$home/libtensorloupe.so"
gzip -9n root/usr/share/man/man1/tensorloupe.1
# Debian's zsh keeps site-functions for /usr/local.
mv root/usr/share/zsh/site-functions root/usr/share/zsh/vendor-completions
# These are linked in, so their notices go along.
for library in libjson-c-dev libyaml-dev libstb-dev libxxhash-dev; do
    [ ! -e "/usr/share/doc/$library/copyright" ] ||
        cp "/usr/share/doc/$library/copyright" "root/usr/share/doc/tensorloupe/copyright.${library%-dev}"
done
touch debian/control # dpkg-shlibdeps insists on one
depends=$(dpkg-shlibdeps -O --warnings=0 "root/$home/tensorloupe" "root/$home/libtensorloupe.so")
cat >root/DEBIAN/control <<CONTROL
Package: tensorloupe
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The tensorloupe project
Section: devel
Priority: optional
Depends: ${depends#*=}
Recommends: gdb | lldb
Description: shows tensors in GDB and LLDB by reading memory only
CONTROL
cat >root/DEBIAN/prerm <<SCRIPT
#!/bin/sh
rm -rf "\$DPKG_ROOT/$home/plugin/__pycache__"
SCRIPT
chmod +x root/DEBIAN/prerm
dpkg-deb --root-owner-group --build root . >/dev/null
rm -r root debian
for file in *; do echo "$out/$file"; done
