/* A library that claims the interface VERSION, and brings an MPI of its own. */

static const struct {
  void* make;
  int version;
} entry = {0, VERSION};

const void* fieldcast_plugin(void) { return &entry; }

int PMPI_Init(void) { return 0; }
