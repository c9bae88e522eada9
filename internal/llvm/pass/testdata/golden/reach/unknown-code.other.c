extern int exported;
int get(void);
void show(int);

void unknown(void) { show(exported), show(get()); }
