package io.parley.engine.simulation;

import io.parley.content.security.KeyStatements;
import io.parley.content.security.Seals;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import io.parley.protocol.link.Opening;
import io.parley.protocol.link.Packet;
import io.parley.protocol.link.Sealing;
import io.parley.wire.Vault;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.Function;

/** Lets a simulated instance use the real cryptography. */
public final class Keys {
    private final Vault vault = Vault.inMemory();
    private final Seals seals = new Seals(vault);
    /** The secret is null if the packet was not opened. */
    public record Clear(Packet packet, String secret) {}

    public String newSecret() {
        return vault.newKey();
    }

    public Statement resolve(Statement statement, Function<Kind, List<Definition>> catalog) {
        return statement instanceof Statement.Keyed keyed
                ? new KeyStatements(vault, Path.of("target")).resolve(keyed.statement(), catalog, false)
                : statement;
    }

    public Packet seal(Packet packet, Sealing sealing) {
        try {
            return sealing == null ? packet : seals.seal(packet, sealing);
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    public Clear open(Packet packet, Opening opening) {
        try {
            Seals.Opened opened =
                    opening == null || opening instanceof Opening.Impossible ? null : seals.open(packet, opening);
            return opened == null ? new Clear(packet, null) : new Clear(opened.packet(), opened.secret());
        } catch (GeneralSecurityException e) {
            return new Clear(packet, null);
        }
    }
}
