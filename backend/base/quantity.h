#include "backend/base/format.h"
