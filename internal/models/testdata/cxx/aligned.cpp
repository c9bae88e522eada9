// This folds only if the block is known to be as aligned as the compiler promises.
void misaligned();

char *block = new char[40];
bool checked = (__UINTPTR_TYPE__)block & (__STDCPP_DEFAULT_NEW_ALIGNMENT__ - 1) ? (misaligned(), false) : true;
