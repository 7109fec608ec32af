// What docs/getting-started/clients.md says of the JDBC driver. test_clients.py runs this and checks what it prints.
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class TagClient {
    private static Connection connection;

    public static void main(String[] arguments) throws SQLException {
        connection = DriverManager.getConnection(arguments[0]);

        run("INSERT INTO posts VALUES (1, ?)", "Node.js, Machine Learning");
        run("INSERT INTO posts VALUES (2, ?)", connection.createArrayOf("text", new String[] {"node js", "C++"}));
        run("INSERT INTO posts VALUES (3, ?)", (Object) new String[] {"R&B", "null", "x"});
        run("UPDATE posts SET tags = (tags | ?) - ? WHERE id = 3", "Soul", "X");
        print("SELECT tags, tags::text[] FROM posts WHERE id = ?", 3);

        print("SELECT id FROM posts WHERE tags @> ? ORDER BY id", "NodeJS");
        print("SELECT id FROM posts WHERE tags && ? ORDER BY id", (Object) new String[] {"c++", "soul"});
        print("SELECT id FROM posts WHERE tags @@ ?", "node* & !c++");
        print("SELECT id FROM posts WHERE tags @@ tagging.query(all_of => ?)", (Object) new String[] {"r&b"});

        print("SELECT tag, outcome FROM tagging.add_tags(?, ?, ?, scope => ?)",
              "acme", "post:1", new String[] {"Node.js"}, "team-a");
        print("SELECT item FROM tagging.search(?, ?, scopes => ?, max_rows => ?)",
              "acme", "node js & !php", new String[] {"team-a"}, 10);
    }

    private static PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private static void run(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(sql, parameters)) {
            statement.executeUpdate();
        }
    }

    private static void print(String sql, Object... parameters) throws SQLException {
        List<String> values = new ArrayList<>();
        try (PreparedStatement statement = prepare(sql, parameters); ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    values.add(rows.getObject(column) instanceof java.sql.Array array
                            ? Arrays.toString((String[]) array.getArray()) : rows.getString(column));
                }
            }
        }
        System.out.println(String.join(" ", values));
    }
}
