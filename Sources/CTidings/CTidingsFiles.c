#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "CTidingsFiles.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <copyfile.h>

#define modified_time st_mtimespec
#define changed_time st_ctimespec
enum { rename_swapping = RENAME_SWAP, rename_to_new = RENAME_EXCL };

static int rename_with(unsigned flags, const char *from, const char *to) {
  return renamex_np(from, to, flags);
}

static void copy_extended_attributes(const char *path, int file) {
  int source = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (source < 0) return;
  fcopyfile(source, file, NULL, COPYFILE_ACL | COPYFILE_XATTR);
  close(source);
}

// A plain fsync leaves the data in the drive's cache. Network volumes offer nothing more.
static int sync_fully(int file) { return fcntl(file, F_FULLFSYNC) == 0 ? 0 : fsync(file); }
#else
#include <sys/syscall.h>
#include <sys/xattr.h>

#define modified_time st_mtim
#define changed_time st_ctim
// The kernel's RENAME_NOREPLACE and RENAME_EXCHANGE, which not every C library declares.
enum { rename_to_new = 1, rename_swapping = 2 };

static int rename_with(unsigned flags, const char *from, const char *to) {
  return (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, flags);
}

// They include the access control list.
static void copy_extended_attributes(const char *path, int file) {
  enum { limit = 65536 };
  char *names = malloc(2 * limit);
  if (!names) return;
  ssize_t length = listxattr(path, names, limit);
  for (ssize_t start = 0; start < length; start += strlen(names + start) + 1) {
    ssize_t size = getxattr(path, names + start, names + limit, limit);
    if (size >= 0) fsetxattr(file, names + start, names + limit, size, 0);
  }
  free(names);
}

static int sync_fully(int file) { return fsync(file); }
#endif

static bool is_unsupported(void) { return errno == EINVAL || errno == ENOTSUP || errno == ENOSYS; }

// It wraps for times that are centuries away, which are only ever compared.
static int64_t nanoseconds(struct timespec time) {
  return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static int convert(const struct stat *info, tidings_file_facts *facts) {
  *facts = (tidings_file_facts){
      S_ISREG(info->st_mode),           S_ISDIR(info->st_mode),         info->st_ino, info->st_size,
      nanoseconds(info->modified_time), nanoseconds(info->changed_time)};
  return 0;
}

int tidings_facts_at(const char *path, tidings_file_facts *facts) {
  struct stat info;
  return stat(path, &info) == 0 ? convert(&info, facts) : -1;
}

int tidings_facts_of(int file, tidings_file_facts *facts) {
  struct stat info;
  return fstat(file, &info) == 0 ? convert(&info, facts) : -1;
}

int tidings_touch(int file) {
  struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  return futimens(file, times);
}

int tidings_copy_attributes(const char *path, int file) {
  struct stat info;
  if (stat(path, &info) != 0) return -1;
  mode_t mode = info.st_mode & 0777;
  // Only root may give a file away. What another group may do must not pass to the writer's own.
  if (fchown(file, info.st_uid, info.st_gid) != 0 && fchown(file, -1, info.st_gid) != 0) {
    mode = (mode & ~070) | (mode & 07) << 3;
  }
  copy_extended_attributes(path, file);
  // Some file systems, such as FAT, have no permissions.
  return fchmod(file, mode) == 0 || errno == EPERM || is_unsupported() ? 0 : -1;
}

int tidings_sync(int file) {
  return sync_fully(file) == 0 || errno == EROFS || is_unsupported() ? 0 : -1;
}

int tidings_swap(const char *one, const char *other) {
  if (rename_with(rename_swapping, one, other) == 0) return 0;
  if (is_unsupported()) errno = ENOTSUP;
  return -1;
}

int tidings_rename_to_new(const char *from, const char *to) {
  if (rename_with(rename_to_new, from, to) == 0) return 0;
  if (!is_unsupported()) return -1;
  if (access(to, F_OK) != 0) return rename(from, to);
  errno = EEXIST;
  return -1;
}
