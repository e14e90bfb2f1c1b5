/* Closing the open studies when a signal or a fatal error ends the program. */
#pragma once

/* Until ending_disarm, any ending but SIGKILL first leaves each open study as store_close would. */
void ending_arm(void);
void ending_disarm(void);
