// Stands in for what CTidingsFiles.c uses of Darwin's headers, on top of Linux's own.

#define st_mtimespec st_mtim
#define st_ctimespec st_ctim
#define F_FULLFSYNC 51
#define RENAME_SWAP 2
#define RENAME_EXCL 4
#define COPYFILE_ACL 1
#define COPYFILE_XATTR 4

struct _copyfile_state;

int renamex_np(const char *from, const char *to, unsigned int flags);
int fcopyfile(int from, int to, struct _copyfile_state *state, uint32_t flags);
