import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints J48's best warm fit time in seconds, and its leaves. Arguments: ARFF file, repeats. */
public class J48Timer {
    public static void main(String[] args) throws Exception {
        Instances data = new Instances(new java.io.BufferedReader(new java.io.FileReader(args[0])));
        data.setClassIndex(data.numAttributes() - 1);
        Instances sample = new Instances(data, 0, Math.min(3000, data.numInstances()));
        for (int i = 0; i < 8; i++) new J48().buildClassifier(sample);
        java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
        double best = Double.MAX_VALUE;
        J48 tree = null;
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            tree = new J48();
            long start = clock.getCurrentThreadCpuTime();
            tree.buildClassifier(data);
            best = Math.min(best, (clock.getCurrentThreadCpuTime() - start) / 1e9);
        }
        System.out.println(best + " " + tree.measureNumLeaves());
    }
}
