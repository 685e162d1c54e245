package io.parley.wire;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder of trusted certificates. A peer is trusted if its exact certificate is there and in date. */
final class TrustedPeers {
    private static final Logger LOG = LoggerFactory.getLogger(TrustedPeers.class);
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final int MAX_FILES = 4096;

    private final Path folder;
    private volatile List<String> reportedFaults = List.of();

    TrustedPeers(Path folder) {
        this.folder = folder;
    }

    Path folder() {
        return folder;
    }

    /** Reads the folder afresh, so it blocks. */
    Verdict judge(X509Certificate peer, Instant now) {
        List<String> faults = new ArrayList<>();
        String file = find(peer, faults);
        if (!faults.equals(reportedFaults)) {
            reportedFaults = faults;
            faults.forEach(fault -> LOG.warn("Skipped in {}: {}. Replace or remove it.", folder, fault));
        }
        String subject = "its certificate (" + Certificates.describe(peer) + ")";
        if (file == null) {
            String skipped = faults.isEmpty() ? "" : " Skipped there: " + Reasons.printable(faults.toString()) + ".";
            return new Verdict(
                    Trust.UNKNOWN,
                    subject + " is not trusted here. Copy that instance's certs/instance.pem into " + folder
                            + ", under any name." + skipped);
        }
        Instant from = peer.getNotBefore().toInstant();
        Instant until = peer.getNotAfter().toInstant();
        if (now.isAfter(until)) {
            return new Verdict(
                    Trust.OUT_OF_DATE,
                    subject + " expired at " + until + ". Delete that instance's certs/instance.p12, restart it, and"
                            + " copy its new instance.pem over " + folder.resolve(file) + ".");
        }
        if (now.isBefore(from)) {
            return new Verdict(Trust.OUT_OF_DATE, subject + " is not valid until " + from + ". Check both clocks.");
        }
        return new Verdict(Trust.TRUSTED, file);
    }

    private @Nullable String find(X509Certificate peer, List<String> faults) {
        List<Path> files;
        try (Stream<Path> listing = Files.list(folder)) {
            files = listing.filter(file -> !Files.isDirectory(file)).sorted().toList();
        } catch (IOException | UncheckedIOException e) {
            faults.add("the folder itself (" + e + ")");
            return null;
        }
        if (files.size() > MAX_FILES) {
            faults.add("every file after the first " + MAX_FILES);
            files = files.subList(0, MAX_FILES);
        }
        String found = null;
        for (Path file : files) {
            try {
                if (read(file).contains(peer) && found == null) {
                    found = file.getFileName().toString();
                }
            } catch (IOException | CertificateException e) {
                faults.add(file.getFileName() + " is not a readable certificate (" + Reasons.root(e) + ")");
            }
        }
        return found;
    }

    private static List<Certificate> read(Path file) throws IOException, CertificateException {
        if (!Files.isRegularFile(file)) {
            throw new IOException("it is a broken link or a special file");
        }
        try (InputStream in = new FileInputStream(file.toFile())) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new IOException("it is over " + MAX_FILE_BYTES + " bytes");
            }
            return Certificates.parse(bytes);
        }
    }
}
