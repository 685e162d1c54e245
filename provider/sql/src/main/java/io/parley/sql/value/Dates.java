package io.parley.sql.value;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.value.Type.Family;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Dates as text, and their parts. The language is English, and weeks begin on Sunday. */
public final class Dates {
    public static final LocalDateTime ZERO = LocalDateTime.of(1900, 1, 1, 0, 0);

    private static final Pattern CLOCK = Pattern.compile(
            "(?i)(?:^|[ T]+)(\\d{1,2})(?::(\\d{1,2})(?::(\\d{1,2})(?:([.:])(\\d{1,9}))?)?)? *([AP]M)?Z?$");
    private static final List<String> DAYS = List.of(
            "uuuuMMdd",
            "uuuu-M-d",
            "uuuu/M/d",
            "uuuu.M.d",
            "MMM d[,] uuuu",
            "MMMM d[,] uuuu",
            "d MMM uuuu",
            "d MMMM uuuu");
    private static final Map<String, ChronoUnit> UNITS = new HashMap<>();

    /** By CONVERT's style. {@code f} stands for the type's fraction of a second. */
    private static final Map<Integer, String> STYLES = Map.ofEntries(
            Map.entry(100, "MMM ppd uuuu pph:mma"),
            Map.entry(101, "MM/dd/uuuu"),
            Map.entry(102, "uuuu.MM.dd"),
            Map.entry(103, "dd/MM/uuuu"),
            Map.entry(104, "dd.MM.uuuu"),
            Map.entry(105, "dd-MM-uuuu"),
            Map.entry(106, "dd MMM uuuu"),
            Map.entry(107, "MMM dd, uuuu"),
            Map.entry(108, "HH:mm:ss"),
            Map.entry(109, "MMM ppd uuuu pph:mm:ss:SSSa"),
            Map.entry(110, "MM-dd-uuuu"),
            Map.entry(111, "uuuu/MM/dd"),
            Map.entry(112, "uuuuMMdd"),
            Map.entry(113, "dd MMM uuuu HH:mm:ss:SSS"),
            Map.entry(114, "HH:mm:ss:SSS"),
            Map.entry(120, "uuuu-MM-dd HH:mm:ss"),
            Map.entry(121, "uuuu-MM-dd HH:mm:ssf"),
            Map.entry(123, "uuuu-MM-dd"),
            Map.entry(124, "HH:mm:ss"),
            Map.entry(125, "uuuu-MM-dd HH:mm:ssf"),
            Map.entry(126, "uuuu-MM-dd'T'HH:mm:ssf"),
            Map.entry(127, "uuuu-MM-dd'T'HH:mm:ssf"));

    static {
        Map.of(
                        "year yy yyyy",
                        ChronoUnit.YEARS,
                        "month mm m quarter qq q",
                        ChronoUnit.MONTHS,
                        "week wk ww",
                        ChronoUnit.WEEKS,
                        "day dd d dayofyear dy y weekday dw w",
                        ChronoUnit.DAYS,
                        "hour hh",
                        ChronoUnit.HOURS,
                        "minute mi n",
                        ChronoUnit.MINUTES,
                        "second ss s",
                        ChronoUnit.SECONDS,
                        "millisecond ms",
                        ChronoUnit.MILLIS,
                        "microsecond mcs",
                        ChronoUnit.MICROS,
                        "nanosecond ns",
                        ChronoUnit.NANOS)
                .forEach((names, unit) -> Stream.of(names.split(" ", -1)).forEach(name -> UNITS.put(name, unit)));
    }

    private Dates() {}

    public static LocalDateTime ofMillis(long millis) {
        return millis == 0 ? ZERO : LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
    }

    static LocalDateTime fit(LocalDateTime time, Type type) {
        if (type.family() == Family.DATE) {
            return time.truncatedTo(ChronoUnit.DAYS);
        }
        long step = (long) Math.pow(10, 9 - type.scale());
        LocalDateTime rounded =
                time.withNano(0).plusNanos((time.get(ChronoField.NANO_OF_SECOND) + step / 2) / step * step);
        return type.family() == Family.TIME ? ZERO.with(rounded.toLocalTime()) : rounded;
    }

    static LocalDateTime parse(String given, int style) {
        try {
            String text = given.length() > 100 ? "?" : given.strip().replaceAll(" +", " ");
            Matcher clock = CLOCK.matcher(text);
            boolean timed = clock.find() && (clock.group(2) != null || clock.group(6) != null);
            return dayOf(timed ? text.substring(0, clock.start()) : text, style)
                    .atTime(timed ? timeOf(clock) : LocalTime.MIDNIGHT);
        } catch (DateTimeException e) {
            throw Casts.unreadable(SqlErrors.BAD_DATE, given, Type.DATETIME);
        }
    }

    private static LocalDate dayOf(String text, int style) {
        if (text.isEmpty()) {
            return ZERO.toLocalDate();
        }
        String order = style % 100 >= 3 && style % 100 <= 5 ? "d/M/uuuu" : "M/d/uuuu";
        for (String form : Stream.concat(
                        DAYS.stream(), Stream.of(order, order.replace('/', '-'), order.replace('/', '.')))
                .toList()) {
            DateTimeFormatter formatter = new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(form)
                    .toFormatter(Locale.US)
                    .withResolverStyle(ResolverStyle.STRICT);
            ParsePosition position = new ParsePosition(0);
            if (formatter.parseUnresolved(text, position) != null && position.getIndex() == text.length()) {
                return LocalDate.parse(text, formatter);
            }
        }
        throw new DateTimeException(text);
    }

    private static LocalTime timeOf(Matcher clock) {
        int hour = Integer.parseInt(clock.group(1));
        String fraction = requireNonNullElse(clock.group(5), "0");
        return LocalTime.of(
                clock.group(6) == null ? hour : hour % 12 + (clock.group(6).equalsIgnoreCase("PM") ? 12 : 0),
                Integer.parseInt(requireNonNullElse(clock.group(2), "0")),
                Integer.parseInt(requireNonNullElse(clock.group(3), "0")),
                ":".equals(clock.group(4))
                        ? Math.min(Integer.parseInt(fraction), 1000) * 1_000_000
                        : Integer.parseInt((fraction + "00000000").substring(0, 9)));
    }

    static String format(LocalDateTime time, Type type, int given) {
        int style = given != Casts.NO_STYLE ? given : type.family() == Family.DATETIME ? 100 : 121;
        String form = STYLES.get(style < 100 ? style + 100 : style);
        if (form == null) {
            throw new BrokerException(
                    SqlErrors.BAD_DATE, "Dates have no style " + style + ". Use 0 to 14, 20 to 25, or those plus 100.");
        }
        form = style >= 1 && style <= 12 && style != 9 ? form.replace("uuuu", "uu") : form;
        if (style % 100 >= 20 && form.contains("HH") && form.contains("uuuu")) {
            form = type.family() == Family.DATE
                    ? "uuuu-MM-dd"
                    : type.family() == Family.TIME ? form.substring(form.indexOf("HH")) : form;
        }
        return DateTimeFormatter.ofPattern(
                        form.replace("f", type.scale() == 0 ? "" : "." + "S".repeat(type.scale())), Locale.US)
                .format(time);
    }

    public static LocalDateTime add(LocalDateTime time, String part, long count) {
        try {
            LocalDateTime sum = time.plus(part.startsWith("q") ? Math.multiplyExact(count, 3) : count, unitOf(part));
            if (sum.getYear() < 1 || sum.getYear() > 9999) {
                throw Casts.overflow(Type.DATETIME);
            }
            return sum;
        } catch (ArithmeticException | DateTimeException e) {
            throw Casts.overflow(Type.DATETIME);
        }
    }

    /** The number of boundaries between the two. */
    public static long difference(String part, LocalDateTime from, LocalDateTime to) {
        try {
            return unitOf(part).between(floor(from, part), floor(to, part)) / (part.startsWith("q") ? 3 : 1);
        } catch (ArithmeticException e) {
            throw Casts.overflow(Type.BIGINT);
        }
    }

    private static LocalDateTime floor(LocalDateTime time, String part) {
        LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
        return switch (unitOf(part)) {
            case YEARS -> day.withDayOfYear(1);
            case MONTHS -> day.withDayOfMonth(1).minusMonths(part.startsWith("q") ? (time.getMonthValue() - 1) % 3 : 0);
            case WEEKS -> day.minusDays(time.getDayOfWeek().getValue() % 7);
            default -> time.truncatedTo(unitOf(part));
        };
    }

    public static long part(String part, LocalDateTime time) {
        return switch (unitOf(part)) {
            case YEARS -> time.getYear();
            case MONTHS -> part.startsWith("q") ? (time.getMonthValue() + 2) / 3 : time.getMonthValue();
            case WEEKS -> 1 + difference(part, time.withDayOfYear(1), time);
            case DAYS ->
                part.contains("w")
                        ? time.getDayOfWeek().getValue() % 7 + 1
                        : part.matches("dayofyear|dy|y") ? time.getDayOfYear() : time.getDayOfMonth();
            case HOURS -> time.getHour();
            case MINUTES -> time.getMinute();
            case SECONDS -> time.getSecond();
            default -> time.getNano() / unitOf(part).getDuration().toNanos();
        };
    }

    public static String name(String part, LocalDateTime time) {
        String form = part.matches("month|mm|m") ? "MMMM" : part.matches("weekday|dw|w") ? "EEEE" : null;
        return form == null
                ? Long.toString(part(part, time))
                : DateTimeFormatter.ofPattern(form, Locale.US).format(time);
    }

    private static ChronoUnit unitOf(String part) {
        ChronoUnit unit = UNITS.get(part);
        if (unit == null) {
            throw new BrokerException(
                    SqlErrors.BAD_DATE_PART,
                    "'" + part + "' is no part of a date." + NearMiss.hint(part, UNITS.keySet()));
        }
        return unit;
    }
}
