#!/usr/bin/env bash
# Builds a kernel, an initrd and a Debian root disk in the current folder, which should be empty.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
PATH=$PATH:/usr/sbin:/sbin

kernel=$(apt-cache depends linux-image-6.12-arm64 | sed -n 's/.*Depends: linux-image-//p')
version=${kernel%-arm64}
apt-get download busybox-static linux-source-6.12 "linux-image-$kernel-unsigned" \
  "linux-headers-$kernel" "linux-headers-$version-common" "linux-kbuild-$version"
for package in *.deb; do dpkg -x "$package" unpacked; done
depmod -b unpacked "$kernel"
cp "unpacked/boot/vmlinuz-$kernel" kernel

# Debian ships neither the simulated GPIO chip nor the stub I2C bus, so they are built as modules.
mkdir modules
tar -xf unpacked/usr/src/linux-source-6.12.tar.xz -C modules --transform 's|.*/||' --occurrence \
  linux-source-6.12/{drivers/gpio/gpio-sim.c,drivers/i2c/i2c-stub.c,kernel/irq/irq_sim.c}
sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' modules/irq_sim.c
printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >>modules/irq_sim.c
echo 'obj-m := irq_sim.o gpio-sim.o i2c-stub.o' >modules/Kbuild
headers=$PWD/unpacked/usr/src/linux-headers-$kernel
sed -i "s| /usr/src/| $PWD/unpacked/usr/src/|" "$headers/Makefile"
make -C "$headers" M="$PWD/modules" CONFIG_DEBUG_INFO_BTF_MODULES= modules

mkdir -p initrd.d/{bin,dev,root,modules}
cp unpacked/bin/busybox initrd.d/bin
needed=$(modprobe -d unpacked -S "$kernel" -a --show-depends virtio_blk crc32c_generic ext4 i2c-dev configfs |
  awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
number=10
for module in $needed modules/{irq_sim,gpio-sim}.ko; do
  number=$((number + 1))
  xz --decompress --stdout --force "$module" >"initrd.d/modules/$number.ko"
done
cp modules/i2c-stub.ko initrd.d
install -m 755 "$here/guest/init" initrd.d/init
(cd initrd.d && find . | cpio --quiet -o -H newc) >initrd

mmdebstrap --mode=unshare --variant=essential bookworm - \
  --include=systemd,systemd-sysv,udev,dbus,libstdc++6,libatomic1,mosquitto-clients,python3-minimal,sqlite3 >root.tar
mkdir root
tar -xf root.tar -C root --no-same-owner --preserve-permissions --exclude './dev/*'
cp "$here/guest/shell.service" root/etc/systemd/system/
cp "$here/guest/shell" root/opt/
echo '/dev/vdb /usr/local ext4 ro 0 0' >root/etc/fstab
unshare -r mke2fs -q -t ext4 -d root root.img.new 1G

rm -rf ./*.deb unpacked modules initrd.d root root.tar
mv root.img.new root.img
