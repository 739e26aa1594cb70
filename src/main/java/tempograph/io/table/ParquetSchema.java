package tempograph.io.table;

import dev.hardwood.schema.ColumnSchema;
import dev.hardwood.schema.FileSchema;
import dev.hardwood.schema.SchemaNode;
import dev.hardwood.schema.SchemaNode.GroupNode;
import dev.hardwood.schema.SchemaNode.PrimitiveNode;
import java.util.ArrayList;
import java.util.List;

/**
 * The readable columns of a Parquet file. A struct's fields have dotted names, and a list has the
 * name of its column. Maps, variants and lists of lists are left out.
 */
final class ParquetSchema {
  final List<String> names = new ArrayList<>();
  final List<ColumnSchema> leaves = new ArrayList<>();
  private final FileSchema schema;

  ParquetSchema(FileSchema schema) {
    this.schema = schema;
    schema.getRootNode().children().forEach(node -> addColumns(node, node.name()));
  }

  private void addColumns(SchemaNode node, String name) {
    if (node instanceof PrimitiveNode leaf && leaf.maxRepetitionLevel() <= 1) {
      names.add(name);
      leaves.add(schema.getColumn(leaf.columnIndex()));
    } else if (node instanceof GroupNode group && group.isList()) {
      addColumns(group.getListElement(), name);
    } else if (node instanceof GroupNode group && group.isStruct()) {
      group.children().forEach(child -> addColumns(child, name + "." + child.name()));
    }
  }
}
