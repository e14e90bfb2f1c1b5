/* Starts this program again, and waits for it. */
#include "child.h"

#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_DESCRIPTORS = 3 };

int child_start(pid_t *id, const StringList *words, const int descriptors[STANDARD_DESCRIPTORS]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STANDARD_DESCRIPTORS; i++)
        if (descriptors[i] < 0)
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, STANDARD_DESCRIPTORS);

    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    Arena arena = {0};
    char **arguments = ARENA_NEW(&arena, char *, words->count + 2);
    arguments[0] = arena_string(&arena, "assay");
    for (size_t i = 0; i < words->count; i++)
        arguments[1 + i] = arena_string(&arena, words->items[i]);
    /* This path is the running program even after the file has been replaced by a newer one. */
    const int failure = posix_spawn(id, "/proc/self/exe", &actions, &attributes, arguments, environ);
    arena_free(&arena);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool child_wait(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

const char *child_message(const char *line) {
    static const char name[] = "assay: ";
    return string_starts(line, name) ? line + strlen(name) : line;
}
