/* What the tools and the tests need of an operating system, beyond os.h. None of it is in the library. */
#pragma once
#include "os.h"
#include <signal.h>

#if defined(_WIN32)
#define OS_PROGRAM_FILE(name) name ".exe"
#define OS_LIBRARY_FILE(name, version) name ".dll"
#elif defined(__APPLE__)
#define OS_PROGRAM_FILE(name) name
#define OS_LIBRARY_FILE(name, version) "lib" name "." version ".dylib"
#else
#define OS_PROGRAM_FILE(name) name
#define OS_LIBRARY_FILE(name, version) "lib" name ".so." version
#endif

/* Whether the calling convention gives every argument one word by its position, floating-point or not. */
#ifdef _WIN64
enum { OS_ARGUMENTS_ARE_POSITIONAL = true };
#else
enum { OS_ARGUMENTS_ARE_POSITIONAL = false };
#endif

/* Whether a stream goes to a terminal that takes ANSI's escape codes. */
bool os_is_terminal(FILE *stream);

/* Windows has no aligned_alloc(), and its own kind needs its own free(). */
void *os_allocate_aligned(size_t alignment, size_t size);
void os_free_aligned(void *memory);

/* ---- Files ---- */

/* The file of the running program, with any links resolved. */
int os_own_program(char path[OS_PATH_SIZE]);

/* Makes a new private folder among the system's temporary files, with a name that starts with the prefix. */
int os_make_temporary_folder(const char *prefix, char path[OS_PATH_SIZE]);

/* Deletes a folder and all that is in it, without following links. */
void os_remove_tree(const char *path);

/* Gives a file, which need not exist, the contents that a function prints. Even after a crash it has all of the old or
 * all of the new. The file keeps its permissions. A link stays a link, unless it leads nowhere. */
int os_rewrite_file(const char *path, void (*print)(FILE *file, void *data), void *data);

/* ---- Processes ---- */

typedef intptr_t os_process;
typedef enum { OS_RUNNING, OS_SUCCEEDED, OS_FAILED } os_outcome;

/* Starts the program words[0], with a null after the last word. Ctrl-C does not reach it. Its standard output goes to
 * the file, and its standard error nowhere. */
int os_start_process(const char *const *words, const char *output_path, os_process *process);

/* Does not wait. Once the answer is not OS_RUNNING, the process must not be named again. */
os_outcome os_poll_process(os_process process);

/* Kills a process, and on POSIX its children. One that is stuck in a driver may linger. */
void os_kill_process(os_process process);

/* Keeps a process that was started with nohup immune to a hang-up. Call it before a driver can install handlers. */
void os_honour_nohup(void);

/* From now on Ctrl-C, or a request to end, only sets the flag. */
void os_catch_interrupts(volatile sig_atomic_t *flag);
