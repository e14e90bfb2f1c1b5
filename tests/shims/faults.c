/* Preloaded into Assay, this makes the calls that SQLite writes with go wrong. The environment says how:
 *
 *   FAULT=once:N   the Nth call fails with an I/O error
 *   FAULT=full:N   from the Nth call on, the disk is full
 *   FAULT=kill:N   the Nth call writes half of its bytes, and the process is killed
 *   FAULT_MOVE=N   before the Nth call, the file FAULT_FROM is renamed to FAULT_TO
 *   FAULT_HANG=N   before the Nth call the terminal hangs up, twice as it does under a shell
 *   FAULT_STOP=B   the process stops whenever it has locked byte B of a log's index, and that alone
 *   FAULT_WHILE=F  the disk is full while the file F exists
 *   FAULT_TALLY=F  each call adds a byte to the file F
 *   FAULT_HURRY=1  the clock jumps at each look, so that a small import is written in slices as a large one
 * is
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef enum { PASS, FAIL, DIE } Fate;

static void tally(const char *path) {
    const int descriptor = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (descriptor >= 0 && (write(descriptor, ".", 1) != 1 || close(descriptor) != 0))
        abort();
}

static bool is_set_to(const char *variable, long number) {
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) == number;
}

static void cause_mishaps(long call) {
    const char *from = getenv("FAULT_FROM"), *to = getenv("FAULT_TO");
    if (from && to && is_set_to("FAULT_MOVE", call))
        (void)rename(from, to);
    for (int i = 0; i < 2 && is_set_to("FAULT_HANG", call); i++)
        (void)raise(SIGHUP);
}

static Fate next_fate(bool takes_space) {
    static long calls;
    cause_mishaps(++calls);
    tally(getenv("FAULT_TALLY"));
    const char *fault = getenv("FAULT"), *marker = getenv("FAULT_WHILE");
    const long at = fault ? strtol(fault + strlen("once:"), NULL, 10) : 0;
    if ((marker && access(marker, F_OK) == 0) || (fault && fault[0] == 'f' && calls >= at)) {
        errno = ENOSPC;
        return takes_space ? FAIL : PASS;
    }
    if (!fault || calls != at)
        return PASS;
    errno = EIO;
    return fault[0] == 'k' ? DIE : FAIL;
}

static bool goes_ahead(Fate fate) {
    if (fate == DIE)
        (void)raise(SIGKILL);
    return fate == PASS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset) {
    const Fate fate = next_fate(true);
    if (fate == DIE)
        syscall(SYS_pwrite64, descriptor, data, size / 2, offset);
    return goes_ahead(fate) ? syscall(SYS_pwrite64, descriptor, data, size, offset) : -1;
}

int ftruncate64(int descriptor, off64_t size) {
    return goes_ahead(next_fate(false)) ? (int)syscall(SYS_ftruncate, descriptor, size) : -1;
}

/* A killed process loses nothing that the kernel has, so there is no need to wait for the disk. */
int fdatasync(int descriptor) {
    (void)descriptor;
    return goes_ahead(next_fate(false)) ? 0 : -1;
}

int fsync(int descriptor) {
    return fdatasync(descriptor);
}

int fcntl64(int descriptor, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    const struct flock *lock = va_arg(arguments, const struct flock *);
    va_end(arguments);
    const int result = (int)syscall(SYS_fcntl, descriptor, command, lock);
    if (result == 0 && command == F_SETLK && lock->l_type == F_WRLCK && lock->l_len == 1 &&
        is_set_to("FAULT_STOP", lock->l_start))
        (void)raise(SIGSTOP);
    return result;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    enum { LOOKS_IN_A_SECOND = 25 };
    static long looks;
    if (clock != CLOCK_MONOTONIC || !getenv("FAULT_HURRY"))
        return (int)syscall(SYS_clock_gettime, clock, time);
    looks++;
    *time = (struct timespec){looks / LOOKS_IN_A_SECOND,
                              looks % LOOKS_IN_A_SECOND * (1000000000 / LOOKS_IN_A_SECOND)};
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
