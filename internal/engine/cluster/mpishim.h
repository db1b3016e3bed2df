void shim_start(int *rank, int *size);

// These return 0 if a rank has left without taking part. MPI may then keep using the buffer.
int shim_reduce(double *v, int count, int largest);
int shim_broadcast(void *bytes, int count, int from);

// shim_leave waits for all ranks to leave, after which collectives work again.
void shim_leave(void);
void shim_stop(void);
