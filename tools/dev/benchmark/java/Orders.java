package dev.benchwhy.sample;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pricing, parsing and bookkeeping of orders. Regressions are planted here that the cost of a method alone misplaces. */
public final class Orders {
    private static final MutableCallSite RATE_SITE = new MutableCallSite(MethodHandles.constant(int.class, 7));
    private static final MethodHandle RATE = RATE_SITE.dynamicInvoker();
    private static final Pattern SEPARATOR = Pattern.compile("[,;]");
    private static final int[] WEIGHTS = new int[64];

    interface Discount {
        long apply(long cents);
    }

    static final class Price {
        final long cents;
        final long count;

        Price(long cents, long count) {
            this.cents = cents;
            this.count = count;
        }
    }

    static final class Sku {
        final int number;

        Sku(int number) {
            this.number = number;
        }

        @Override
        public int hashCode() {
            return number;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Sku && ((Sku) other).number == number;
        }
    }

    private final Discount flat = cents -> cents - 5;
    private final Discount tenth = cents -> cents - (cents >> 3);
    private final Discount capped = cents -> Math.min(cents, 5000);
    private final Discount[] discounts;
    private final Matcher separator = SEPARATOR.matcher("");
    private final Map<Sku, Integer> stock = new HashMap<>();
    private final List<long[]> history = new ArrayList<>();
    private final byte[] buffer = new byte[4096];
    private boolean closed;
    private long batches;
    private Object last;

    public Orders() {
        discounts = new Discount[] {flat, tenth, flat, tenth};
        for (int number = 0; number < 256; number++) {
            stock.put(new Sku(number), number);
        }
    }

    public long price(int[] items) throws Throwable {
        long sum = 0;
        for (int at = 0; at < items.length; at++) {
            sum += discounted(cost(items[at]), at) + tax(items[at]);
        }
        return settle(sum) + refresh();
    }

    private long cost(int item) {
        Price price = read(item);
        return price.cents * price.count;
    }

    private static Price read(int item) {
        return new Price(item >>> 4, item & 15);
    }

    private long discounted(long cents, int at) {
        return discounts[at & 3].apply(cents);
    }

    private static long tax(int item) throws Throwable {
        return (long) item * (int) RATE.invokeExact() >> 7;
    }

    private static long settle(long state) {
        for (int round = 0; round < 32; round++) {
            state = (state ^ state >>> 29) * 0xbf58476d1ce4e5b9L;
        }
        return state;
    }

    private long refresh() {
        return ++batches;
    }

    public long parse(String[] lines) {
        long sum = 0;
        for (String line : lines) {
            sum += split(line) + sign(line) + reserve(line.length()) + rank(line);
        }
        return sum;
    }

    private int split(String line) {
        int fields = 1;
        for (int at = 0; at < line.length(); at += 2) {
            fields += isSeparator(line, at) ? 1 : 0;
        }
        return fields;
    }

    private boolean isSeparator(String line, int at) {
        return separator.reset(line).region(at, at + 1).matches();
    }

    private long sign(String line) {
        byte[] bytes = line.getBytes(StandardCharsets.ISO_8859_1);
        System.arraycopy(bytes, 0, buffer, 0, bytes.length);
        return checksum(buffer, bytes.length) + weigh(bytes[0]);
    }

    private long checksum(byte[] bytes, int length) {
        long hash = 1;
        for (int at = 0; at < length; at++) {
            hash = (hash ^ bytes[at]) * 0x100000001b3L;
        }
        return hash;
    }

    private long weigh(long seed) {
        long sum = 0;
        for (int weight : WEIGHTS) {
            sum = (sum ^ seed) * 0x9e3779b97f4a7c15L + weight;
        }
        return sum;
    }

    private long reserve(int first) {
        return available(first) + available(first + 1);
    }

    private int available(int number) {
        return stock.get(new Sku(number & 255));
    }

    private static int rank(String line) {
        char[] letters = line.toCharArray();
        return smallest(letters);
    }

    private static int smallest(char[] letters) {
        int least = letters[0];
        for (char letter : letters) {
            least = Math.min(least, letter);
        }
        return least;
    }

    public long book(long amount) {
        long sum = 0;
        for (int part = 0; part < 16; part++) {
            sum += settle(amount + sum);
        }
        return sum + record(sum) + flush();
    }

    private long record(long amount) {
        long[] entry = {amount, batches};
        last = entry;
        return Arrays.hashCode(entry);
    }

    private long flush() {
        return ++batches;
    }

    public long audit(long amount) {
        long sum = 0;
        for (int part = 0; part < 4; part++) {
            sum += verify(amount + sum);
        }
        return sum;
    }

    private static long verify(long amount) {
        return settle(amount) & 0xffff;
    }
}
