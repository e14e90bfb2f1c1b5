/* Closes the open studies when a signal or a fatal error ends the program.
 *
 * SQLite cannot be called from a signal handler, or without memory. So the process replaces itself with the
 * hidden command `ending`, which inherits the studies' descriptors and then ends as this one would have. */
#include "ending.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/store/file/safety.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The command's operands are the signal, or 0, and then these for each study. */
enum { FILE_WORD, LOG_WORD, WRITER_WORD, WORDS_PER_STUDY };
enum { MOST_NUMBERS = 1 + WORDS_PER_STUDY * MOST_OPEN_STORES, NUMBER_SIZE = 12 };

static const int endings[] = {SIGHUP,  SIGINT, SIGTERM,   SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2,
                              SIGPOLL, SIGPWR, SIGVTALRM, SIGPROF, SIGQUIT, SIGXCPU, SIGABRT,
                              SIGSEGV, SIGBUS, SIGFPE,    SIGILL,  SIGSYS,  SIGTRAP};

static pid_t owner; /* a forked child must leave the studies alone */

static void die_of(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

/* printf is not safe in a signal handler. */
static char *spell(char text[NUMBER_SIZE], int number) {
    char *start = text + NUMBER_SIZE - 1;
    *start = 0;
    for (int rest = number < 0 ? -number : number; rest > 0 || !*start; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (number < 0)
        *--start = '-';
    return start;
}

/* Returns if no study is open. */
static void start_again(int number) {
    StoreHandle handles[MOST_OPEN_STORES];
    const size_t count = getpid() == owner ? store_hand_over(handles) : 0;
    if (!count)
        return;
    /* A core dump must show this program and not the next, so a copy of it takes the signal. */
    const pid_t copy = number ? _Fork() : -1;
    if (copy == 0) {
        die_of(number);
        _exit(1);
    }
    if (copy > 0)
        waitpid(copy, NULL, 0);
    char program[] = "assay", command[] = "ending", separator[] = "--", texts[MOST_NUMBERS][NUMBER_SIZE];
    enum { LEADING_WORDS = 3 };
    char *words[LEADING_WORDS + MOST_NUMBERS + 1] = {program, command, separator, spell(texts[0], number)};
    for (size_t i = 0, used = 1; i < count; i++) {
        const int numbers[] = {
            [FILE_WORD] = handles[i].file, [LOG_WORD] = handles[i].log, [WRITER_WORD] = handles[i].is_writer};
        for (size_t j = 0; j < WORDS_PER_STUDY; j++, used++)
            words[LEADING_WORDS + used] = spell(texts[used], numbers[j]);
    }
    execve("/proc/self/exe", words, environ);
}

static void on_signal(int number) {
    sigset_t all;
    sigfillset(&all);
    /* The mask outlasts the exec, so that a second signal cannot cut the closing short. */
    sigprocmask(SIG_SETMASK, &all, NULL);
    start_again(number);
    die_of(number);
}

/* For the code that calls exit, as when memory runs out. The priority puts it after that code's message. */
__attribute__((destructor(101))) static void on_early_exit(void) {
    if (getpid() != owner)
        return;
    (void)fflush(stdout);
    start_again(0);
}

static void catch_unless_taken(int number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, before;
    sigfillset(&action.sa_mask);
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

void ending_arm(void) {
    owner = getpid();
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        catch_unless_taken(endings[i]);
    interrupt_set_ending(on_signal);
}

void ending_disarm(void) {
    owner = 0;
}

static bool run(Invocation *invocation, Error *error) {
    const StringList *words = &invocation->operands;
    int64_t numbers[MOST_NUMBERS] = {0};
    for (size_t i = 0; i < words->count; i++)
        if (!string_to_integer(words->items[i], &numbers[i]))
            return error_usage(error, "ending is for Assay's own use");
    for (size_t i = 1; i + WORDS_PER_STUDY <= words->count; i += WORDS_PER_STUDY) {
        const StoreHandle handle = {.file = (int)numbers[i + FILE_WORD],
                                    .log = (int)numbers[i + LOG_WORD],
                                    .is_writer = numbers[i + WRITER_WORD] != 0};
        if (!store_take_over(handle, error))
            console_note("assay: %s", error->message);
    }
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (numbers[0])
        die_of((int)numbers[0]);
    /* The program before has said why. */
    _exit(1);
}

const Command command_ending = {
    .name = "ending",
    .operands = "SIGNAL DESCRIPTOR...",
    .least_operands = 1 + WORDS_PER_STUDY,
    .most_operands = MOST_NUMBERS,
    .flags = "",
    .run = run,
};
