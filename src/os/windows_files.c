/* The files of os.h for Windows.
 *
 * Every file is opened so that others may delete it meanwhile, as on POSIX. A file is private if this user owns it, and
 * its access list lets nobody else write but the system and its administrators, who could anyway. */
#include "windows_support.h"
#include <aclapi.h>
#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <string.h>

static const DWORD SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

int os_absolute_path(const char *path, char result[OS_PATH_SIZE]) {
  wide_text full;
  DWORD length = GetFullPathNameW(widen(path).text, OS_PATH_SIZE, full.text, NULL);
  return length > 0 && length < OS_PATH_SIZE ? path_from_wide(full.text, result) : ENAMETOOLONG;
}

/* What a token says of its user, or of the owner that it gives new files. For an administrator those differ. */
typedef union {
  TOKEN_USER user;
  TOKEN_OWNER owner;
  char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} identity;

static identity this_user, default_owner;
static SECURITY_ATTRIBUTES private_access = {sizeof private_access, NULL, FALSE};

static void read_identities(void) {
  HANDLE token;
  DWORD size;
  wchar_t *name, rules[256];
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
    return;
  if (GetTokenInformation(token, TokenUser, &this_user, sizeof this_user, &size) &&
      GetTokenInformation(token, TokenOwner, &default_owner, sizeof default_owner, &size) &&
      ConvertSidToStringSidW(this_user.user.User.Sid, &name)) {
    /* No inherited rules, and full access for the user and the system. */
    swprintf(rules, sizeof rules / sizeof *rules, L"D:P(A;OICI;FA;;;%ls)(A;OICI;FA;;;SY)", name);
    ConvertStringSecurityDescriptorToSecurityDescriptorW(rules, SDDL_REVISION_1, &private_access.lpSecurityDescriptor,
                                                         NULL);
    LocalFree(name);
  }
  CloseHandle(token);
}

static bool knows_user(void) {
  static os_once once = OS_ONCE_INIT;
  os_call_once(&once, read_identities);
  return private_access.lpSecurityDescriptor != NULL;
}

static bool is_this_user(PSID who) {
  return who && knows_user() && (EqualSid(who, this_user.user.User.Sid) || EqualSid(who, default_owner.owner.Owner));
}

static bool lets_others_write(ACL *rules) {
  const DWORD writing = FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  for (DWORD i = 0; rules && i < rules->AceCount; i++) {
    ACCESS_ALLOWED_ACE *rule;
    if (!GetAce(rules, i, (void **)&rule))
      return true;
    if (rule->Header.AceType == ACCESS_DENIED_ACE_TYPE || !(rule->Mask & writing))
      continue;
    PSID who = &rule->SidStart;
    if (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE ||
        !(is_this_user(who) || IsWellKnownSid(who, WinLocalSystemSid) ||
          IsWellKnownSid(who, WinBuiltinAdministratorsSid)))
      return true;
  }
  return !rules; /* no list at all lets everyone in */
}

static bool is_plain(DWORD attributes) {
  return !(attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

static bool is_private(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts;
  PSID owner;
  ACL *rules;
  PSECURITY_DESCRIPTOR memory;
  if (!GetFileInformationByHandle(file, &facts) || !is_plain(facts.dwFileAttributes) ||
      GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                      &rules, NULL, &memory) != ERROR_SUCCESS)
    return false;
  bool is_ours_alone = is_this_user(owner) && !lets_others_write(rules);
  LocalFree(memory);
  return is_ours_alone;
}

static FILE *stream_for(HANDLE handle, bool writes) {
  int descriptor = _open_osfhandle((intptr_t)handle, writes ? _O_WRONLY : _O_RDONLY);
  FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, writes ? "wb" : "rb");
  if (descriptor < 0)
    CloseHandle(handle);
  else if (!file)
    _close(descriptor);
  return file;
}

FILE *os_open_file(const char *path, os_file_mode mode) {
  bool creates = mode == OS_CREATE_PRIVATE;
  HANDLE handle = CreateFileW(widen(path).text, creates ? GENERIC_WRITE : GENERIC_READ, SHARE_ALL,
                              creates && knows_user() ? &private_access : NULL, creates ? CREATE_NEW : OPEN_EXISTING,
                              mode == OS_READ ? 0 : FILE_FLAG_OPEN_REPARSE_POINT, NULL);
  if (handle == INVALID_HANDLE_VALUE) {
    errno = last_errno();
    return NULL;
  }
  if (mode != OS_READ_PRIVATE || is_private(handle))
    return stream_for(handle, creates);
  CloseHandle(handle);
  errno = EPERM;
  return NULL;
}

void os_touch_file(const char *path) {
  HANDLE file = CreateFileW(widen(path).text, FILE_WRITE_ATTRIBUTES, SHARE_ALL, NULL, OPEN_EXISTING,
                            FILE_FLAG_OPEN_REPARSE_POINT, NULL);
  if (file == INVALID_HANDLE_VALUE)
    return;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  SetFileTime(file, NULL, NULL, &now);
  CloseHandle(file);
}

/* This fails while a reader has the old file open, which leaves that one whole. */
int os_replace_file(const char *from, const char *to) {
  return MoveFileExW(widen(from).text, widen(to).text, MOVEFILE_REPLACE_EXISTING) ? 0 : last_errno();
}

/* A file that another process has deleted, while a third has it open, is still listed but denies all access. */
int os_remove_file(const char *path) {
  wide_text wide = widen(path);
  int error = DeleteFileW(wide.text) ? 0 : last_errno();
  return error == EACCES && GetFileAttributesW(wide.text) == INVALID_FILE_ATTRIBUTES ? ENOENT : error;
}

int os_make_folder(const char *path) {
  return CreateDirectoryW(widen(path).text, knows_user() ? &private_access : NULL) ? 0 : last_errno();
}

int windows_list_folder(const char *folder, int (*visit)(const char *path, const WIN32_FIND_DATAW *found, void *data),
                        void *data) {
  DWORD attributes = GetFileAttributesW(widen(folder).text);
  if (attributes == INVALID_FILE_ATTRIBUTES)
    return last_errno();
  if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
    return ENOTDIR;
  char path[2 * OS_PATH_SIZE];
  int start = snprintf(path, OS_PATH_SIZE, "%s/*", folder) - 1, error = 0;
  WIN32_FIND_DATAW found;
  HANDLE search = FindFirstFileW(widen(path).text, &found);
  if (search == INVALID_HANDLE_VALUE)
    return last_errno();
  do
    if (wcscmp(found.cFileName, L".") != 0 && wcscmp(found.cFileName, L"..") != 0 && start < OS_PATH_SIZE &&
        path_from_wide(found.cFileName, path + start) == 0)
      error = visit(path, &found, data);
  while (!error && FindNextFileW(search, &found));
  FindClose(search);
  return error;
}

static bool is_own(const char *path) {
  PSID owner;
  PSECURITY_DESCRIPTOR memory;
  if (GetNamedSecurityInfoW(widen(path).text, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL, NULL, NULL,
                            &memory) != ERROR_SUCCESS)
    return false;
  bool is_ours = is_this_user(owner);
  LocalFree(memory);
  return is_ours;
}

static int64_t joined(DWORD high, DWORD low) { return (int64_t)((uint64_t)high << 32 | low); }

typedef struct {
  int (*visit)(const os_listed_file *file, void *data);
  void *data;
} visitor;

static int visit_if_own(const char *path, const WIN32_FIND_DATAW *found, void *data) {
  const double ticks_per_second = 1e7, seconds_from_1601_to_1970 = 11644473600;
  const visitor *v = data;
  if (!is_plain(found->dwFileAttributes) || !is_own(path))
    return 0;
  int64_t ticks = joined(found->ftLastWriteTime.dwHighDateTime, found->ftLastWriteTime.dwLowDateTime);
  return v->visit(&(os_listed_file){strrchr(path, '/') + 1, joined(found->nFileSizeHigh, found->nFileSizeLow),
                                    (double)ticks / ticks_per_second - seconds_from_1601_to_1970},
                  v->data);
}

int os_list_own_files(const char *folder, int (*visit)(const os_listed_file *file, void *data), void *data) {
  return windows_list_folder(folder, visit_if_own, &(visitor){visit, data});
}
