/* Preloaded by itests/benchmark, it adds 2 ms to every sync of every broker, as a cloud disk does. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
  usleep(2000);
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  usleep(2000);
  return syscall(SYS_fdatasync, file);
}
