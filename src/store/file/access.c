/* Whether this user can work in a study without locking anyone else out, and whether it is on a network.
 *
 * SQLite keeps its log in files beside the study, which belong to whoever opens it first and take their
 * group from that person unless the folder is setgid. All of this is checked before SQLite is let in. */
#include "assay/base/files.h"
#include "store/db.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

bool access_is_on_network(int descriptor) {
    static const uint32_t magics[] = {0x6969 /* NFS */,        0x517B /* SMB */,        0xFF534D42 /* CIFS */,
                                      0xFE534D42 /* SMB2 */,   0x5346414F /* AFS */,    0x6B414653 /* kAFS */,
                                      0x00C36400 /* Ceph */,   0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */,
                                      0x19830326 /* BeeGFS */, 0x65735546 /* FUSE */,   0x01021997 /* 9P */};
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if ((uint32_t)system.f_type == magics[i])
            return true;
    return false;
}

void access_share(Arena *arena, int descriptor, const char *path) {
    struct stat folder, file;
    if (stat(path_folder(arena, path), &folder) == 0 && (folder.st_mode & S_ISGID) &&
        (folder.st_mode & S_IWGRP) && fstat(descriptor, &file) == 0)
        (void)fchmod(descriptor, (file.st_mode & 0777) | S_IRGRP | S_IWGRP);
}

static const char *name_user(Arena *arena, uid_t user) {
    const struct passwd *entry = getpwuid(user);
    return entry ? arena_string(arena, entry->pw_name) : arena_printf(arena, "user %u", user);
}

static const char *name_group(Arena *arena, gid_t group) {
    const struct group *entry = getgrgid(group);
    return entry ? arena_string(arena, entry->gr_name) : arena_printf(arena, "%u", group);
}

static bool check_logs(Arena *arena, const char *path, const char *group, Error *error) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *log = arena_printf(arena, "%s%s", path, suffixes[i]);
        struct stat status;
        if (stat(log, &status) == 0 && access(log, R_OK | W_OK) != 0 && file_exists(log))
            return error_set(
                error,
                "%s belongs to %s, and you may not write to it. Do not delete it, as it may hold verdicts; "
                "have them run `chgrp %s %s-*; chmod 664 %s-*`",
                log, name_user(arena, status.st_uid), group, path, path);
    }
    return true;
}

bool access_check_writing(Arena *arena, const char *path, Error *error) {
    const char *folder = path_folder(arena, path);
    struct stat file, place;
    if (stat(path, &file) != 0 || stat(folder, &place) != 0)
        return error_set(error, "%s has gone", path);
    if (access(path, W_OK) != 0 && file.st_uid == geteuid())
        return error_set(error, "you may not write to %s; allow that with `chmod u+w %s`", path, path);
    if (access(path, W_OK) != 0)
        return error_set(error,
                         "you may not write to %s; to share it with a group, %s can run `chgrp GROUP %s %s; "
                         "chmod 664 %s; chmod g+ws %s`",
                         path, name_user(arena, file.st_uid), path, folder, path, folder);
    if (access(folder, W_OK) != 0)
        return error_set(error,
                         "you may not write in %s, where the study keeps its journal; %s can allow that with "
                         "`chmod ug+w,g+s %s`",
                         folder, name_user(arena, place.st_uid), folder);
    const char *group = name_group(arena, file.st_gid);
    const gid_t log_group = place.st_mode & S_ISGID ? place.st_gid : getegid();
    /* SQLite gives root's logs to the study's owner. */
    const bool is_guest = file.st_uid != geteuid() && geteuid() != 0 && !(file.st_mode & S_IWOTH);
    if (is_guest && log_group != file.st_gid)
        return error_set(error,
                         "the journal that you would make beside %s would lock %s out; the directory's owner "
                         "can prevent that with "
                         "`chgrp %s %s; chmod g+ws %s`",
                         path, name_user(arena, file.st_uid), group, folder, folder);
    return check_logs(arena, path, group, error);
}
