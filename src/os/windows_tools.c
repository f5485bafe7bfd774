/* tools.h for Windows. */
#include "tools.h"
#include "windows_support.h"
#include <io.h>
#include <malloc.h>
#include <string.h>

static HANDLE handle_of(FILE *stream) { return (HANDLE)_get_osfhandle(_fileno(stream)); }

bool os_is_terminal(FILE *stream) {
  DWORD mode;
  return GetConsoleMode(handle_of(stream), &mode) &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void *os_allocate_aligned(size_t alignment, size_t size) { return _aligned_malloc(size, alignment); }
void os_free_aligned(void *memory) { _aligned_free(memory); }

int os_own_program(char path[OS_PATH_SIZE]) {
  wide_text wide;
  return GetModuleFileNameW(NULL, wide.text, OS_PATH_SIZE) ? path_from_wide(wide.text, path) : last_errno();
}

int os_make_temporary_folder(const char *prefix, char path[OS_PATH_SIZE]) {
  wide_text wide;
  int error = GetTempPathW(OS_PATH_SIZE, wide.text) ? path_from_wide(wide.text, path) : last_errno();
  size_t used = error ? 0 : strlen(path);
  snprintf(path + used, OS_PATH_SIZE - used, "%s%lu-%llu", prefix, GetCurrentProcessId(), GetTickCount64());
  return error ? error : os_make_folder(path);
}

static int remove_one(const char *path, const WIN32_FIND_DATAW *found, void *unused) {
  (void)unused;
  if (!(found->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
    os_remove_file(path);
  else if (found->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
    RemoveDirectoryW(widen(path).text);
  else
    os_remove_tree(path);
  return 0;
}

void os_remove_tree(const char *path) {
  windows_list_folder(path, remove_one, NULL);
  RemoveDirectoryW(widen(path).text);
}

/* Returns false if there is no such file. */
static bool resolve_links(const char *path, wide_text *real) {
  HANDLE file = CreateFileW(widen(path).text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
  DWORD length = file == INVALID_HANDLE_VALUE ? 0 : GetFinalPathNameByHandleW(file, real->text, OS_PATH_SIZE, 0);
  if (file != INVALID_HANDLE_VALUE)
    CloseHandle(file);
  if (length == 0 || length >= OS_PATH_SIZE)
    *real = widen(path);
  return file != INVALID_HANDLE_VALUE;
}

int os_rewrite_file(const char *path, void (*print)(FILE *file, void *data), void *data) {
  wide_text real, draft;
  bool exists = resolve_links(path, &real);
  swprintf(draft.text, OS_PATH_SIZE, L"%ls.%lu", real.text, GetCurrentProcessId());
  FILE *file = _wfopen(draft.text, L"wb");
  if (!file)
    return errno;
  print(file, data);
  int error = fflush(file) != 0 || ferror(file) || _commit(_fileno(file)) != 0 ? errno : 0;
  if (fclose(file) != 0)
    error = errno;
  if (!error && !(exists ? ReplaceFileW(real.text, draft.text, NULL, 0, NULL, NULL) : MoveFileW(draft.text, real.text)))
    error = last_errno();
  /* ReplaceFileW can fail after it has removed the old file, and the draft is then the only copy. */
  if (error && (!exists || GetFileAttributesW(real.text) != INVALID_FILE_ATTRIBUTES))
    DeleteFileW(draft.text);
  return error;
}

/* Appends a word as the C library's parser of command lines wants it: in quotes, with a backslash before each quote,
 * and with the backslashes before a quote doubled. Returns false if it does not fit. */
static bool append_word(char line[OS_PATH_SIZE], const char *word) {
  char *end = line + strlen(line);
  if (strlen(line) + 2 * strlen(word) + sizeof "\"\" " > OS_PATH_SIZE)
    return false;
  *end++ = '"';
  for (; *word; word++) {
    char after_backslashes = word[strspn(word, "\\")];
    if (after_backslashes == '"' || after_backslashes == '\0')
      *end++ = '\\';
    *end++ = *word;
  }
  memcpy(end, "\" ", sizeof "\" ");
  return true;
}

static HANDLE open_for_child(const char *path, DWORD disposition) {
  SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
  return CreateFileW(widen(path).text, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     &inherited, disposition, 0, NULL);
}

int os_start_process(const char *const *words, const char *output_path, os_process *process) {
  char line[OS_PATH_SIZE] = "";
  for (const char *const *word = words; *word; word++)
    if (!append_word(line, *word))
      return E2BIG;
  STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
  start.hStdOutput = open_for_child(output_path, CREATE_ALWAYS);
  if (start.hStdOutput == INVALID_HANDLE_VALUE)
    return last_errno();
  start.hStdError = open_for_child("NUL", OPEN_EXISTING);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* inherited, so that a crash opens no dialog */
  wide_text command = widen(line);
  PROCESS_INFORMATION started = {0};
  int error = CreateProcessW(widen(words[0]).text, command.text, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP, NULL, NULL,
                             &start, &started)
                  ? 0
                  : last_errno();
  CloseHandle(start.hStdOutput);
  CloseHandle(start.hStdError);
  if (!error)
    CloseHandle(started.hThread);
  *process = (os_process)started.hProcess;
  return error;
}

os_outcome os_poll_process(os_process process) {
  if (WaitForSingleObject((HANDLE)process, 0) == WAIT_TIMEOUT)
    return OS_RUNNING;
  DWORD status = 1;
  GetExitCodeProcess((HANDLE)process, &status);
  CloseHandle((HANDLE)process);
  return status == 0 ? OS_SUCCEEDED : OS_FAILED;
}

void os_kill_process(os_process process) { TerminateProcess((HANDLE)process, 1); }

/* Windows has no hang-up. */
void os_honour_nohup(void) {}

static volatile sig_atomic_t *interrupted;

static BOOL WINAPI note_interrupt(DWORD event) {
  (void)event;
  *interrupted = true;
  return TRUE;
}

void os_catch_interrupts(volatile sig_atomic_t *flag) {
  interrupted = flag;
  SetConsoleCtrlHandler(note_interrupt, TRUE);
}
