// The calls for files that Linux and Darwin spell differently. Each returns 0, or -1 with errno set.

#ifndef CTIDINGS_FILES_H
#define CTIDINGS_FILES_H

#include <stdbool.h>
#include <stdint.h>

// Times are in nanoseconds since 1970.
typedef struct {
  bool is_file, is_folder;
  uint64_t inode;
  int64_t size;
  // When the content, and when anything about the file, last changed.
  int64_t modified, changed;
} tidings_file_facts;

// Follows symbolic links.
int tidings_facts_at(const char *_Nonnull path, tidings_file_facts *_Nonnull facts);
int tidings_facts_of(int file, tidings_file_facts *_Nonnull facts);

// Sets the time of modification from the precise clock. The kernel uses a coarse one, so a later
// write never gives the same time.
int tidings_touch(int file);

// Gives a file the permissions of the one at `path`, and its owner and extended attributes as far as
// that is allowed.
int tidings_copy_attributes(const char *_Nonnull path, int file);

// Returns when a file or a folder would survive a power cut.
int tidings_sync(int file);

// Swaps two files in one step. Fails with ENOTSUP if the file system can't.
int tidings_swap(const char *_Nonnull one, const char *_Nonnull other);

// Renames a file. Fails with EEXIST if the name is taken.
int tidings_rename_to_new(const char *_Nonnull from, const char *_Nonnull to);

#endif
