package shaded;

class KernelTest {
    int expected() { return 1; }
}
