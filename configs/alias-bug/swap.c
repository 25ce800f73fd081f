/* DELIBERATE BUG: moves any 8-byte object through a long lvalue. */
void swap_words(void *a, void *b)
{
    long t = *(long *)a;
    *(long *)a = *(long *)b;
    *(long *)b = t;
}
