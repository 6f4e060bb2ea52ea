import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Prints the body at a URL twice, once with each of the JDK's clients. */
public class Fetch {
    public static void main(String[] args) throws Exception {
        URI uri = URI.create(args[0]);
        HttpRequest request = HttpRequest.newBuilder(uri).build();
        System.out.print(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
        System.out.print(new String(uri.toURL().openStream().readAllBytes()));
    }
}
