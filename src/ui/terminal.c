/* Takes over the terminal, and gives it back however the process ends. */
#include "terminal.h"

#include "assay/base/files.h"
#include "assay/base/progress.h"
#include "assay/base/strings.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* No autowrap; buttons and drags, reported in decimal; bracketed paste. */
#define MODES_ON "\033[?7l\033[?1000h\033[?1002h\033[?1006h\033[?2004h"
#define MODES_OFF "\033[?2026l\033[?2004l\033[?1006l\033[?1002l\033[?1000l\033[?7h"
#define REORDERING_OFF "\033[8l"
#define REORDERING_ON "\033[8h"

enum { FIRST_ANSWER_MS = 20 };
static const double LAST_ANSWER_SECONDS = 0.5;

static void on_request(int number);
static void on_fatal(int number);

static const struct {
    int number;
    void (*handler)(int);
} handlers[] = {
    {SIGWINCH, on_request}, {SIGCONT, on_request}, {SIGTSTP, on_request}, {SIGINT, on_request},
    {SIGTERM, on_request},  {SIGHUP, on_request},  {SIGQUIT, on_fatal},   {SIGABRT, on_fatal},
    {SIGSEGV, on_fatal},    {SIGBUS, on_fatal},    {SIGFPE, on_fatal},    {SIGILL, on_fatal},
    {SIGPIPE, on_fatal},    {SIGXCPU, on_fatal},   {SIGALRM, on_fatal},   {SIGUSR1, on_fatal},
    {SIGUSR2, on_fatal},
};

static struct {
    SCREEN *screen;
    pid_t owner; /* a forked child must leave the terminal alone */
    volatile sig_atomic_t taken, ending, forbids_reordering;
    struct termios shell_modes, own_modes;
    Buffer enter, leave;
    int signal_pipe[2];
    struct sigaction previous[COUNT_OF(handlers)];
} state;

static void send_reordering(bool allowed) {
    const char *mode = allowed ? REORDERING_ON : REORDERING_OFF;
    file_write_all(STDOUT_FILENO, mode, strlen(mode));
}

void terminal_allow_reordering(bool allowed) {
    if (state.taken && allowed == state.forbids_reordering)
        send_reordering(allowed);
    state.forbids_reordering = !allowed;
}

static void send_leave(void) {
    state.taken = false;
    paint_remove_pictures();
    if (state.forbids_reordering)
        send_reordering(true);
    file_write_all(STDOUT_FILENO, state.leave.data, state.leave.size);
}

/* Safe in a signal handler, which endwin is not. */
static void give_back(void) {
    if (!state.taken || getpid() != state.owner)
        return;
    send_leave();
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &state.shell_modes);
}

static void take(void) {
    tcsetattr(STDIN_FILENO, TCSADRAIN, &state.own_modes);
    state.taken = true;
    file_write_all(STDOUT_FILENO, state.enter.data, state.enter.size);
    if (state.forbids_reordering)
        send_reordering(false);
    paint_forget();
}

static void restore_handlers(void) {
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        sigaction(handlers[i].number, &state.previous[i], NULL);
}

static void on_fatal(int number) {
    give_back();
    restore_handlers();
    /* A fault happens again on return, and reaches the earlier handler with its address. */
    struct sigaction earlier;
    sigaction(number, NULL, &earlier);
    if (!(earlier.sa_flags & SA_SIGINFO))
        raise(number);
}

static void on_request(int number) {
    const int saved_errno = errno;
    char request = SIGNALLED_END;
    if (number == SIGWINCH || number == SIGCONT)
        request = SIGNALLED_REPAINT;
    else if (number == SIGTSTP)
        request = SIGNALLED_SUSPEND;
    /* A second request to end does not wait for a busy screen; but a closed terminal hangs up twice. */
    if (getpid() != state.owner || (request == SIGNALLED_END && state.ending && number != SIGHUP))
        on_fatal(number);
    else
        file_write_all(state.signal_pipe[1], &request, 1);
    state.ending |= request == SIGNALLED_END;
    errno = saved_errno;
}

static void install_handlers(void) {
    /* So that a stack overflow can still give the terminal back. */
    static char spare_stack[64 * 1024];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        const struct sigaction action = {.sa_handler = handlers[i].handler,
                                         .sa_flags = SA_RESTART | SA_ONSTACK};
        sigaction(handlers[i].number, &action, &state.previous[i]);
        /* A signal that is ignored ends nothing, so the screen must stay. */
        if (handlers[i].handler == on_fatal && state.previous[i].sa_handler == SIG_IGN)
            sigaction(handlers[i].number, &state.previous[i], NULL);
    }
}

static bool choose_locale(Error *error) {
    static const char *const locales[] = {"", "C.UTF-8", "en_US.UTF-8"};
    for (size_t i = 0; i < COUNT_OF(locales); i++)
        if (setlocale(LC_CTYPE, locales[i]) && string_equal(nl_langinfo(CODESET), "UTF-8"))
            return true;
    return error_set(error, "the locale is not UTF-8, and there is no C.UTF-8 to fall back on; "
                            "set LC_ALL to a UTF-8 locale that `locale -a` lists");
}

const char *terminal_capability(const char *name) {
    return string_or(tigetstr(name), "");
}

static void close_screen(void) {
    endwin();
    delscreen(state.screen);
    state.screen = NULL;
}

static bool open_screen(Error *error) {
    const char *name = getenv("TERM");
    if (string_empty(name))
        return error_set(error, "TERM is not set, so the screen cannot be drawn; try TERM=xterm-256color");
    /* A server often lacks the description of a newer terminal, and those all follow xterm. */
    int status;
    const bool known = setupterm(name, STDOUT_FILENO, &status) == OK;
    if (known)
        del_curterm(cur_term);
    state.screen = newterm(known ? name : "xterm-256color", stdout, stdin);
    if (state.screen && *terminal_capability("cup"))
        return true;
    if (state.screen)
        close_screen();
    return error_set(error,
                     "the terminal (TERM=%s) cannot move its cursor, so the screen cannot be drawn; try "
                     "TERM=xterm-256color, or use `assay list`, `assay show` and `assay report`",
                     name);
}

static void prepare_sequences(void) {
    buffer_add_string(&state.enter, MODES_ON);
    buffer_add_string(&state.leave, MODES_OFF "\033[m");
    const char *const leaving[] = {"cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(leaving); i++)
        buffer_add_string(&state.leave, terminal_capability(leaving[i]));
}

static void close_signal_pipe(void) {
    restore_handlers();
    close(state.signal_pipe[0]);
    close(state.signal_pipe[1]);
}

bool terminal_start(Terminal *terminal, Error *error) {
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &state.shell_modes) != 0)
        return error_set(error, "the screen needs a terminal for its input and output; without one, use "
                                "`assay list`, `assay show` and `assay report`");
    if (!choose_locale(error))
        return false;
    if (pipe2(state.signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return error_set(error, "cannot open a pipe: %s", strerror(errno));
    if (!state.owner)
        atexit(give_back);
    state.owner = getpid();
    state.ending = false;
    install_handlers(); /* before curses, which then installs none of its own */
    if (!open_screen(error)) {
        close_signal_pipe();
        return false;
    }
    terminal->colour_count = tigetnum("colors");
    terminal->in_tmux = getenv("TMUX") != NULL;
    terminal->in_multiplexer =
        terminal->in_tmux || string_starts(getenv("TERM"), "tmux") || string_starts(getenv("TERM"), "screen");
    terminal_decide(terminal);
    prepare_sequences();
    raw(); /* so that a pasted control character raises no signal */
    noecho();
    nonl();
    input_start();
    paint_start();
    tcgetattr(STDIN_FILENO, &state.own_modes);
    take();
    refresh();
    /* Curses has sent these itself; after a suspension it is up to us. */
    Buffer modes = state.enter;
    state.enter = (Buffer){0};
    buffer_printf(&state.enter, "%s%s%s", terminal_capability("smcup"), terminal_capability("smkx"),
                  modes.data);
    buffer_free(&modes);
    terminal_ask(terminal);
    /* A later answer changes the colours when it comes. */
    if (terminal->follows_background)
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, FIRST_ANSWER_MS);
    return true;
}

/* An answer that is still on its way would be typed into the shell. */
static void await_answer(Terminal *terminal) {
    while (terminal->answers_due && clock_seconds() < terminal->asked_at + LAST_ANSWER_SECONDS) {
        Event dropped;
        if (!input_next(terminal, &dropped))
            clock_sleep(0.005);
    }
}

void terminal_stop(Terminal *terminal) {
    await_answer(terminal);
    input_stop();
    paint_stop();
    /* Leaving the alternate screen twice would move the shell's cursor, so that is left to curses. */
    buffer_set_size(&state.leave, state.leave.size - strlen(terminal_capability("rmcup")));
    send_leave();
    close_screen();
    close_signal_pipe();
    buffer_free(&state.enter);
    buffer_free(&state.leave);
}

void terminal_suspend(void) {
    give_back();
    struct sigaction own;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
    kill(0, SIGTSTP); /* the whole job, as the terminal's own Ctrl-Z would */
    sigaction(SIGTSTP, &own, NULL);
    take();
}

void terminal_size(int *rows, int *cols) {
    struct winsize size;
    const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col;
    *rows = known ? size.ws_row : LINES;
    *cols = known ? size.ws_col : COLS;
}

int terminal_signal_descriptor(void) {
    return state.signal_pipe[0];
}

int terminal_take_signals(void) {
    int requests = 0;
    for (char request; read(state.signal_pipe[0], &request, 1) == 1;)
        requests |= request;
    return requests;
}
