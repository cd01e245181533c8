// The PostgreSQL JDBC driver, before and after it prepares statements on the server.
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.UUID;

public class WithJdbc {
  static void check(boolean holds, String expected, Object got) {
    if (!holds)
      throw new AssertionError("expected " + expected + ", and got " + got);
  }

  static String first(Connection connection, String query, Object value, int type)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query);
    statement.setObject(1, value, type);
    ResultSet rows = statement.executeQuery();
    check(rows.next(), "a row from " + query, "none");
    return rows.getString(1);
  }

  static void insertAndFind(Connection connection) throws SQLException {
    ResultSet row =
        connection.prepareStatement("INSERT INTO things DEFAULT VALUES RETURNING *").executeQuery();
    row.next();
    long id = row.getLong("id");
    String ulid = row.getString("ulid");
    String ksuid = row.getString("ksuid");

    PreparedStatement find =
        connection.prepareStatement("SELECT * FROM things WHERE id = ? AND ulid = ? AND ksuid = ?");
    find.setLong(1, id);
    find.setString(2, ulid);
    find.setString(3, ksuid);

    check(find.executeQuery().next(), "the row", "none");
    check(id > 1L << 53, "a Snowflake", id);
    find.setString(2, "no such id");
    check(!find.executeQuery().next(), "no row for a string that is no ID", "one");
    UUID uuid = UUID.fromString(first(connection, "SELECT ?::ulid::uuid", ulid, Types.VARCHAR));
    Object[][] keys = {{"id", id, Types.BIGINT}, {"ulid", ulid, Types.OTHER},
        {"ulid", uuid, Types.OTHER}, {"ksuid", ksuid, Types.OTHER},
        {"ulid", ulid.toLowerCase(), Types.VARCHAR}, {"ksuid", ksuid, Types.VARCHAR}};
    for (Object[] key : keys) {
      String plan = first(connection, "EXPLAIN SELECT * FROM things WHERE " + key[0] + " = ?",
          key[1], (int) key[2]);
      check(plan.contains("Index Scan"), "an index scan", plan);
    }
    Array list = connection.createArrayOf("varchar", new String[] {ulid, "no such id"});
    String inList = "SELECT id FROM things WHERE ulid = ANY (?)";
    String listed = first(connection, inList, list, Types.ARRAY);
    check(listed.equals("" + id), "" + id, listed);
    String before = "SELECT id FROM things WHERE ulid < ? ORDER BY ulid DESC LIMIT 1";
    long earlier = Long.parseLong(first(connection, before, ulid, Types.VARCHAR));
    check(earlier < id, "an ID below " + id, earlier);
    String lowest =
        first(connection, "SELECT snowflake_min('2025-01-01', ?)", "twitter", Types.VARCHAR);
    check(Long.parseLong(lowest) > 0, "a Snowflake of the layout that was bound", lowest);
  }

  public static void main(String[] arguments) throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT") + "/postgres";
    try (Connection connection =
             DriverManager.getConnection(url, "postgres", System.getenv("PGPASSWORD"))) {
      for (int i = 0; i < 12; i++) insertAndFind(connection);
    }
    try (Connection connection = DriverManager.getConnection(
             url + "?stringtype=unspecified", "postgres", System.getenv("PGPASSWORD"))) {
      String ulid = first(connection, "SELECT max(ulid) FROM things WHERE id > ?", 0, Types.BIGINT);
      PreparedStatement find = connection.prepareStatement("SELECT id FROM things WHERE ulid = ?");
      find.setString(1, ulid);
      check(find.executeQuery().next(), "the row, with stringtype=unspecified", "none");
    }
    System.out.println("JDBC: every type binds and uses its index");
  }
}
