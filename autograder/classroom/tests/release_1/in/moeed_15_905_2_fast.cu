#include <none>
