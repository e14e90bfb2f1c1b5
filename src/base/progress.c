/* Progress callbacks, the interrupt flag and the clock. */
#include "assay/base/progress.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static volatile sig_atomic_t interrupted;
static void (*ending)(int) = SIG_DFL;

void progress_warn(const Progress *progress, const char *format, ...) {
    if (!progress || !progress->warn)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress->warn(progress->context, message);
}

void progress_tell(const Progress *progress, const char *message) {
    if (progress && progress->tell)
        progress->tell(progress->context, message);
    else
        progress_warn(progress, "%s", message);
}

bool progress_advance(const Progress *progress, const char *activity, int64_t done, int64_t total,
                      Error *error) {
    return progress_report(progress, &(ProgressStatus){activity, done, total, NULL}, error);
}

bool progress_report(const Progress *progress, const ProgressStatus *status, Error *error) {
    if (interrupted || (progress && progress->is_cancelled && *progress->is_cancelled)) {
        error_format(error, ERROR_INTERRUPTED, "interrupted");
        return false;
    }
    if (progress && progress->advance)
        progress->advance(progress->context, status);
    return true;
}

static void note_interrupt(int number) {
    interrupted = 1;
    /* A terminal that is closed hangs up twice: through the shell, and when the shell ends. */
    if (number != SIGHUP)
        sigaction(number, &(struct sigaction){.sa_handler = ending}, NULL);
}

void interrupt_set_ending(void (*handler)(int)) {
    ending = handler;
}

void interrupt_catch(void) {
    const struct sigaction action = {.sa_handler = note_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up is meant to be ignored. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

bool interrupt_requested(void) {
    return interrupted;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void clock_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
