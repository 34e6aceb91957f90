// Preloaded into a process, turns /dev/i2c-N into a connection to the Unix socket $I2C_RIG_DIR/i2c-N.
// The server plays the kernel and remembers each connection's address, so this side keeps no state.
//
// Request: an operation and its operand (an address or a length), then the bytes of a write.
// Reply: an errno, or zero followed by the bytes of a read.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LIBC(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum operation { SELECT = 'S', WRITE = 'W', READ = 'R' };

static int fail(int error) {
  errno = error;
  return -1;
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_bus(int fd) {
  const char *directory = getenv("I2C_RIG_DIR");
  struct sockaddr_un peer = {0};
  socklen_t size = sizeof peer;
  return directory && getpeername(fd, (struct sockaddr *)&peer, &size) == 0 &&
         peer.sun_family == AF_UNIX && starts_with(peer.sun_path, directory);
}

// Fails as open() would: with ENOENT for a bus that nobody serves.
static int connect_to_bus(const char *directory, const char *name) {
  struct sockaddr_un server = {.sun_family = AF_UNIX};
  snprintf(server.sun_path, sizeof server.sun_path, "%s/%s", directory, name);
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || connect(fd, (struct sockaddr *)&server, sizeof server) == 0) return fd;
  int error = errno;
  close(fd);
  return fail(error);
}

static bool send_all(int fd, const void *bytes, size_t length) {
  return send(fd, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static bool receive_all(int fd, void *bytes, size_t length) {
  return length == 0 || recv(fd, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

static int request(int fd, enum operation operation, size_t operand, const void *payload) {
  if (operand > UINT8_MAX) return fail(EINVAL);
  uint8_t message[2 + UINT8_MAX] = {operation, operand};
  size_t payload_length = payload ? operand : 0;
  if (payload) memcpy(message + 2, payload, payload_length);
  uint8_t error;
  if (!send_all(fd, message, 2 + payload_length) || !receive_all(fd, &error, 1)) return fail(EIO);
  return error ? fail(error) : 0;
}

int open64(const char *path, int flags, ...) {
  const char *directory = getenv("I2C_RIG_DIR");
  if (directory && starts_with(path, "/dev/i2c-")) return connect_to_bus(directory, basename(path));
  va_list rest;
  va_start(rest, flags);
  mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return LIBC(open64)(path, flags, mode);
}

int ioctl(int fd, unsigned long command, ...) {
  va_list rest;
  va_start(rest, command);
  unsigned long argument = va_arg(rest, unsigned long);
  va_end(rest);
  if (command == I2C_SLAVE && is_bus(fd)) return request(fd, SELECT, (uint8_t)argument, NULL);
  return LIBC(ioctl)(fd, command, argument);
}

// i2c-bus gives its plain transfers a file position, so Node makes them with pwrite64 and pread64.
ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t position) {
  if (!is_bus(fd)) return LIBC(pwrite64)(fd, bytes, length, position);
  return request(fd, WRITE, length, bytes) < 0 ? -1 : (ssize_t)length;
}

ssize_t pread64(int fd, void *bytes, size_t length, off64_t position) {
  if (!is_bus(fd)) return LIBC(pread64)(fd, bytes, length, position);
  if (request(fd, READ, length, NULL) < 0) return -1;
  return receive_all(fd, bytes, length) ? (ssize_t)length : fail(EIO);
}
