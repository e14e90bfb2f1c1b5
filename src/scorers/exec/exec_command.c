/* Finds the files behind a command line, and runs it so that nothing outlives Assay. */
#include "exec_command.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#define SEPARATORS " \t\n;&|()<>"
/* A larger file is a model and no script, and reading it at every start would be slow. */
enum { HASHED_SIZE = 4 << 20, CANNOT_RUN = 127 };

/* The size of the shell word at the start of the text, quotes included. */
static size_t word_size(const char *text) {
    char quote = 0;
    size_t size = 0;
    for (; text[size] && (quote || !strchr(SEPARATORS, text[size])); size++) {
        if (text[size] == '\\' && quote != '\'' && text[size + 1])
            size++;
        else if (text[size] == quote)
            quote = 0;
        else if (!quote && strchr("'\"", text[size]))
            quote = text[size];
    }
    return size;
}

/* The words as the shell would expand them, without those that would run a command or are written to. */
static StringList list_words(Arena *arena, const char *command) {
    StringList words = {0};
    while (*command) {
        const size_t gap = strspn(command, SEPARATORS), size = word_size(command + gap);
        wordexp_t expanded = {0};
        if (!memchr(command, '>', gap) &&
            wordexp(arena_copy(arena, command + gap, size), &expanded, WRDE_NOCMD) == 0) {
            for (size_t i = 0; i < expanded.we_wordc; i++)
                LIST_PUSH(arena, &words, arena_string(arena, expanded.we_wordv[i]));
            wordfree(&expanded);
        }
        command += gap + size;
    }
    return words;
}

/* Folds the file into the id if it is an ordinary one that starts so. True if the path names such a file,
 * whatever its start. */
static bool add_file(Uid *id, const char *path, const char *start) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    Buffer contents = {0};
    if (status.st_size > HASHED_SIZE && !*start)
        *id = uid_add_integer(uid_add_integer(*id, status.st_size), status.st_mtime);
    else if (status.st_size <= HASHED_SIZE && file_read(path, &contents, &(Error){0}) &&
             string_starts(buffer_string(&contents), start))
        *id = uid_add(*id, buffer_string(&contents), contents.size);
    buffer_free(&contents);
    return true;
}

/* Only scripts count, so that an update of the interpreter does not start a new run. */
static void add_script_on_path(Arena *arena, Uid *id, const char *name) {
    const StringList folders = strings_split(arena, string_or(getenv("PATH"), ""), ':');
    for (size_t i = 0; i < folders.count; i++)
        if (add_file(id, arena_printf(arena, "%s/%s", folders.items[i], name), "#!"))
            return;
}

Uid command_identify(const char *command) {
    Arena arena = {0};
    Uid id = uid_add_string((Uid){0}, command);
    const StringList words = list_words(&arena, command);
    const char *folder = ".";
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        word = word[0] == '-' && equals ? equals + 1 : word;
        const char *path = word[0] == '/' ? word : arena_printf(&arena, "%s/%s", folder, word);
        if (i > 0 && string_equal(words.items[i - 1], "cd"))
            folder = path;
        else if (!add_file(&id, path, "") && !strchr(word, '/'))
            add_script_on_path(&arena, &id, word);
    }
    arena_free(&arena);
    return id;
}

static void end_group(int number) {
    (void)number;
    (void)kill(0, SIGKILL);
}

static bool run_shell(const char *command, Error *error) {
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    return error_set(error, "cannot run /bin/sh: %s", strerror(errno));
}

bool command_become(const char *command, Error *error) {
    /* Started by hand, the process group is someone else's. */
    if (getsid(0) != getpid())
        return run_shell(command, error);
    /* This process stays, to end the whole group should Assay be killed. */
    (void)signal(SIGTERM, end_group);
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
    const pid_t child = fork();
    if (child < 0)
        return error_set(error, "cannot start the program: %s", strerror(errno));
    if (child == 0) {
        (void)run_shell(command, error);
        _exit(CANNOT_RUN);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status)) {
        (void)prctl(PR_SET_DUMPABLE, 0);
        (void)signal(WTERMSIG(status), SIG_DFL);
        (void)raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : CANNOT_RUN);
}
