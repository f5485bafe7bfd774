/* All that the library needs of an operating system. posix.c and windows.c implement it, and common.c holds what is
 * built on both alike. Paths and variables are UTF-8 on Windows too, and `/` separates folders everywhere. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- Threads ----
 * Start each lock, condition and once from its OS_..._INIT. None needs to be destroyed. */

// clang-format off
#ifdef _WIN32
typedef struct { void *native; } os_mutex;
typedef struct { void *native; } os_condition;
typedef struct { void *native; } os_once;
typedef void *os_native_thread;
#define OS_MUTEX_INIT {0}
#define OS_CONDITION_INIT {0}
#define OS_ONCE_INIT {0}
#else
#include <pthread.h>
#include <signal.h>
typedef struct { pthread_mutex_t native; } os_mutex;
typedef struct { pthread_cond_t native; } os_condition;
typedef struct { pthread_once_t native; } os_once;
typedef pthread_t os_native_thread;
#define OS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define OS_CONDITION_INIT {PTHREAD_COND_INITIALIZER}
#define OS_ONCE_INIT {PTHREAD_ONCE_INIT}
#endif
// clang-format on

void os_lock(os_mutex *mutex);
bool os_try_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);
void os_wait(os_condition *condition, os_mutex *mutex);
void os_wake_all(os_condition *condition);
void os_call_once(os_once *once, void (*function)(void));

/* The caller sets the first two members, and keeps the struct in place until the thread is joined. */
typedef struct {
  void (*run)(void *argument);
  void *argument;
  os_native_thread native;
} os_thread;

/* The thread has the 8 MiB of stack that a driver's compiler may need, and starts with its signals deferred. */
bool os_start_thread(os_thread *thread);
void os_join_thread(os_thread *thread);

/* Runs a function on up to `count` threads, of which the caller's is one, and returns when all have ended. */
enum { OS_MOST_THREADS = 16 };
void run_on_threads(int64_t count, void (*run)(void *argument), void *argument);

#ifndef _WIN32
/* Blocks all of this thread's signals but faults, and gives the mask that it had. */
sigset_t os_defer_signals(void);
#endif

/* ---- Clocks ---- */

/* From an arbitrary start. It never goes back. */
double seconds_now(void);
static inline double milliseconds_now(void) { return seconds_now() * 1000; }

void os_sleep(double seconds);

/* ---- The processor ---- */

/* On Linux, the cores that this thread may run on. Elsewhere, all of the machine's. */
int os_core_count(void);

/* The size of one core's data cache of level 1 or 2, or 0 if the system does not say. */
int64_t os_cache_bytes(int level);

/* How many vector registers of this width the processor has. */
static inline int os_vector_registers(int vector_bytes) {
#ifdef __aarch64__
  (void)vector_bytes;
  return 32;
#else
  return vector_bytes == 64 ? 32 : 16;
#endif
}

/* ---- The environment ---- */

/* Copies as much of a variable as fits. It is "" if it is not set, or if the program runs set-user-ID. */
void os_variable(const char *name, char *buffer, size_t size);

/* The same without the white space around it. Returns the buffer. */
const char *trimmed_variable(const char *name, char *buffer, size_t size);

/* Sets a variable, or removes it for null. For tools and tests: the library leaves the environment alone. */
void os_set_variable(const char *name, const char *value);

/* ---- Files ----
 * A function that returns int gives 0 or an errno value. One that returns a pointer sets errno if it is null. */

enum { OS_PATH_SIZE = 4096 };

typedef enum { OS_HOME, OS_CACHES, OS_CONFIGURATION } os_folder_kind;

/* One of the user's folders, as an absolute path, or "" if there is none. */
void os_user_folder(os_folder_kind kind, char path[OS_PATH_SIZE]);

/* Resolves a path against the working folder. It need not exist. */
int os_absolute_path(const char *path, char result[OS_PATH_SIZE]);

typedef enum {
  OS_READ,
  OS_READ_PRIVATE,   /* fails with EPERM unless it is a plain file that only this user can have written */
  OS_CREATE_PRIVATE, /* a new file that only this user can read or write */
} os_file_mode;

/* Opens a binary file that child processes do not inherit. It does not wait for the other end of a pipe. */
FILE *os_open_file(const char *path, os_file_mode mode);

/* The contents of a file, with a zero byte after them, for the caller to free. Past the limit, errno is EFBIG. */
char *os_read_file(const char *path, os_file_mode mode, size_t limit, size_t *size);

/* Sets a file's time of modification to now. */
void os_touch_file(const char *path);

/* Renames a file, over any that has the new name, so that a reader sees the one or the other. */
int os_replace_file(const char *from, const char *to);

int os_remove_file(const char *path);

/* Creates one folder, private to this user. */
int os_make_folder(const char *path);

/* Creates the folders above a file. Any failure shows when the file is made. */
void make_folders(const char *path);

typedef struct {
  const char *name;
  int64_t size;
  double modified; /* in seconds since 1970 */
} os_listed_file;

/* Visits each plain file of a folder that this user owns. A visit that does not return 0 ends it, with that value. */
int os_list_own_files(const char *folder, int (*visit)(const os_listed_file *file, void *data), void *data);

/* ---- Shared libraries ---- */

/* Loads a library for good, without adding its names to the program's. If that fails, os_library_error() says why. */
void *os_open_library(const char *name);
const char *os_library_error(void);

/* Null if the library lacks the name. */
void *os_find_symbol(void *library, const char *name);

/* The file of the program or library that holds an address. */
bool os_file_of_address(const void *address, char path[OS_PATH_SIZE]);
