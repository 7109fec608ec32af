// A Lucene index of posts that answers whole pages, for engines.py. Usage: java LuceneSearcher.java DIRECTORY
// Commands and replies are lines of tab-separated values, on the standard input and output.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.lucene.document.*;
import org.apache.lucene.facet.*;
import org.apache.lucene.facet.sortedset.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;

class LuceneSearcher {
    private static final String TAGS = "tags";
    private static final List<String> NUMBERS = List.of("id", "author", "score", "views");

    private final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    private final FacetsConfig facetsConfig = new FacetsConfig();
    private final IndexWriter writer;
    private DirectoryReader reader;
    private IndexSearcher searcher;
    private SortedSetDocValuesReaderState ordinals;

    LuceneSearcher(Path directory) throws IOException {
        writer = new IndexWriter(FSDirectory.open(directory), new IndexWriterConfig().setRAMBufferSizeMB(256));
        reader = DirectoryReader.open(writer);
        facetsConfig.setMultiValued(TAGS, true);
    }

    private static List<String> split(String text, String separator) {
        return text.isEmpty() ? List.of() : List.of(text.split(separator));
    }

    // The values are the NUMBERS, the status and the tags.
    private void put(List<String> values) throws IOException {
        Document post = new Document();
        post.add(new StringField("key", values.get(0), Field.Store.NO));
        for (int i = 0; i < NUMBERS.size(); ++i) {
            long number = Long.parseLong(values.get(i));
            post.add(new LongPoint(NUMBERS.get(i), number));
            post.add(new NumericDocValuesField(NUMBERS.get(i), number));
        }
        post.add(new StringField("author_term", values.get(1), Field.Store.NO));
        post.add(new StringField("status_term", values.get(4), Field.Store.NO));
        for (String tag : split(values.get(5), " ")) {
            post.add(new StringField("tags_term", tag, Field.Store.NO));
            post.add(new SortedSetDocValuesFacetField(TAGS, tag));
        }
        writer.updateDocument(new Term("key", values.get(0)), facetsConfig.build(post));
    }

    private void refresh() throws IOException {
        DirectoryReader newer = DirectoryReader.openIfChanged(reader);
        if (newer != null) {
            reader.close();
            reader = newer;
        }
        searcher = new IndexSearcher(reader);
        ordinals = new DefaultSortedSetDocValuesReaderState(reader);
    }

    private static Query equal(String field, String value) {
        return new TermQuery(new Term(field + "_term", value));
    }

    // Either "field value" or "field least most".
    private static Query condition(List<String> words) {
        String field = words.get(0);
        if (words.size() == 2)
            return equal(field, words.get(1));
        long least = Long.parseLong(words.get(1)), most = Long.parseLong(words.get(2));
        return new IndexOrDocValuesQuery(LongPoint.newRangeQuery(field, least, most),
                                         NumericDocValuesField.newSlowRangeQuery(field, least, most));
    }

    // From doc values, which are quicker to read than stored fields.
    private String tagsOf(int doc) throws IOException {
        LeafReaderContext leaf = reader.leaves().get(ReaderUtil.subIndex(doc, reader.leaves()));
        SortedSetDocValues tags = DocValues.getSortedSet(leaf.reader(), FacetsConfig.DEFAULT_INDEX_FIELD_NAME);
        StringJoiner names = new StringJoiner(" ");
        if (tags.advanceExact(doc - leaf.docBase)) {
            for (long tag; (tag = tags.nextOrd()) != SortedSetDocValues.NO_MORE_ORDS;) {
                BytesRef path = tags.lookupOrd(tag);
                names.add(path.utf8ToString().substring(TAGS.length() + 1));
            }
        }
        return names.toString();
    }

    private String facets(FacetsCollector matches, Set<String> named, int wanted) throws IOException {
        Facets counts = new SortedSetDocValuesFacetCounts(ordinals, matches);
        FacetResult top = counts.getTopChildren(wanted + named.size(), TAGS);
        StringJoiner facets = new StringJoiner(",");
        for (LabelAndValue facet : top == null ? new LabelAndValue[0] : top.labelValues) {
            if (!named.contains(facet.label) && wanted-- > 0)
                facets.add(facet.label + " " + facet.value);
        }
        return facets.toString();
    }

    // The values are the tags of AND, OR and NOT, the conditions, the sort, and the numbers of rows and of facets.
    private String wholePage(List<String> values) throws IOException {
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        Set<String> named = new HashSet<>();
        Occur[] occurs = {Occur.FILTER, Occur.SHOULD, Occur.MUST_NOT};
        for (int i = 0; i < occurs.length; ++i) {
            for (String tag : split(values.get(i), " ")) {
                query.add(equal(TAGS, tag), occurs[i]);
                named.add(tag);
            }
        }
        query.setMinimumNumberShouldMatch(values.get(1).isEmpty() ? 0 : 1);
        for (String condition : split(values.get(3), ","))
            query.add(condition(split(condition, " ")), Occur.FILTER);
        Sort sort = new Sort(split(values.get(4), ",").stream().map(key -> split(key, ":"))
            .map(key -> new SortField(key.get(0), SortField.Type.LONG, key.get(1).equals("desc")))
            .toArray(SortField[]::new));

        TopFieldCollector first = TopFieldCollector.create(sort, Integer.parseInt(values.get(5)), Integer.MAX_VALUE);
        FacetsCollector matches = new FacetsCollector();
        searcher.search(query.build(), MultiCollector.wrap(first, matches));
        StringJoiner rows = new StringJoiner(",");
        for (ScoreDoc row : first.topDocs().scoreDocs) {
            Object[] keys = ((FieldDoc) row).fields;
            rows.add(keys[keys.length - 1] + " " + tagsOf(row.doc));
        }
        String facets = facets(matches, named, Integer.parseInt(values.get(6)));
        return rows + "\t" + first.getTotalHits() + "\t" + facets + "\t";
    }

    // Replies with nanoseconds of this thread's processor time and of wall time, and then the page.
    private void timeWholePage(List<String> values) throws IOException {
        long wall = System.nanoTime(), cpu = clock.getCurrentThreadCpuTime();
        String page = wholePage(values);
        cpu = clock.getCurrentThreadCpuTime() - cpu;
        wall = System.nanoTime() - wall;
        System.out.println(cpu + "\t" + wall + "\t" + page);
    }

    private void run(String command, List<String> values) throws IOException {
        switch (command) {
            case "put" -> put(values);
            case "delete" -> writer.deleteDocuments(new Term("key", values.get(0)));
            case "merge" -> writer.forceMerge(1);
            case "refresh" -> {
                refresh();
                System.out.println("refreshed");
            }
            case "page" -> timeWholePage(values);
            default -> throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] arguments) throws IOException {
        LuceneSearcher index = new LuceneSearcher(Path.of(arguments[0]));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            List<String> values = List.of(line.split("\t", -1));
            index.run(values.get(0), values.subList(1, values.size()));
        }
        index.writer.close();
    }
}
