package io.parley.itests.tds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a driver learns of types and procedures, under a login that may only run those. */
class DriverMetadataIT extends Drivers {
    @BeforeEach
    void define() {
        broker.execute("""
                CREATE SCHEMA Shop
                GO
                CREATE PROCEDURE Pay_in @from int, @to int, @sum decimal(9, 2) = 0, @note nvarchar(max) OUTPUT AS
                SET @note = CONCAT(@from, ' to ', @to, ': ', @sum)
                GO
                CREATE PROCEDURE Shop.Pay_in @other bit AS RETURN
                GO
                CREATE PROCEDURE PayXin @other bit AS RETURN
                GO
                CREATE PROCEDURE Hidden @secret int AS RETURN
                GO
                CREATE FUNCTION Due (@at datetime2(3)) RETURNS money AS BEGIN RETURN 1 END
                GO
                GRANT EXECUTE ON Pay_in TO app
                GRANT EXECUTE ON PayXin TO app
                GRANT EXECUTE ON Due TO app
                GRANT EXECUTE ON SCHEMA::Shop TO app""");
    }

    @Test
    void tds9ParametersMayGoByNameInAnyOrder() throws SQLException {
        try (Connection connection = connect("");
                CallableStatement call = connection.prepareCall("{call Pay_in(?, ?, ?, ?)}")) {
            call.registerOutParameter("note", Types.NVARCHAR);
            call.setInt("to", 2);
            call.setInt("sum", 30);
            call.setInt("from", 1);
            call.execute();
            assertThat(call.getString("note")).isEqualTo("1 to 2: 30.00");

            ParameterMetaData described = call.getParameterMetaData();
            assertThat(described.getParameterCount()).isEqualTo(4);
            assertThat(described.getParameterType(3)).isEqualTo(Types.DECIMAL);
            assertThat(described.getScale(3)).isEqualTo(2);
        }
    }

    @Test
    void tds9NamesForATemporaryProcedureAreRefusedAndNotBoundInTheOrderGiven() throws SQLException {
        try (Connection connection = connect("");
                CallableStatement call = connection.prepareCall("{call #pay(?, ?)}")) {
            execute(connection, "CREATE PROCEDURE #pay @from int, @to int AS SELECT CONCAT(@from, ' to ', @to)");
            assertThatThrownBy(() -> call.setInt("to", 2)).hasMessageContaining("by position");
        }
    }

    @Test
    void tds9ALoginSeesTheCodeThatItMayRunButNotItsText() throws SQLException {
        try (Connection connection = connect("")) {
            assertThat(lines(connection.getMetaData().getProcedures(null, null, "%"), 2, 3))
                    .containsExactly("dbo Due;0", "dbo Pay_in;1", "dbo PayXin;1", "Shop Pay_in;1");
            assertThat(lines(connection.getMetaData().getProcedureColumns(null, "dbo", "Due", null), 4, 5, 6, 7, 8, 10))
                    .containsExactly("@RETURN_VALUE 5 3 money 19 4", "@at 1 93 datetime2 23 3");
            assertThat(lines(connection.getMetaData().getProcedureColumns(null, null, "Pay_in", "@_o%"), 4, 5, 6, 7))
                    .containsExactly("@to 1 4 int", "@note 2 -9 nvarchar");
            assertThat(lines(connection.getMetaData().getProcedureColumns(null, null, "Hidden", null), 4))
                    .isEmpty();
            assertThat(row(connection, "SELECT COUNT(*), MAX(OBJECT_DEFINITION(object_id)) FROM sys.parameters"))
                    .containsExactly(7, null);
            assertThatThrownBy(() -> execute(connection, "EXEC sp_sproc_columns Due, dbo, master"))
                    .hasMessageContaining("USE master");
        }
    }

    @Test
    void tds9TheTypesHaveSqlServersLimits() throws SQLException {
        try (Connection connection = connect("")) {
            assertThat(lines(connection.getMetaData().getTypeInfo(), 1, 2, 3, 6, 14, 15))
                    .contains(
                            "nvarchar -9 4000 max length null null",
                            "varbinary -3 8000 max length null null",
                            "decimal 3 38 precision,scale 0 38",
                            "money 3 19 null 4 4",
                            "datetime2 93 27 scale 0 7",
                            "datetime 93 23 null 3 3");
            assertThat(row(connection, "EXEC sys.sp_datatype_info 11")).startsWith("datetime2", (short) 11);
        }
    }

    private static List<String> lines(ResultSet rows, int... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            List<String> values = new ArrayList<>();
            for (int column : columns) {
                values.add(rows.getString(column));
            }
            lines.add(String.join(" ", values));
        }
        return lines;
    }
}
