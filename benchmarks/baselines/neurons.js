// A multilayer perceptron with an object for each neuron and each link, trained one row at a time.

class Link {
  gradient = 0;
  mean = 0;
  square = 0;
  constructor(from, weight) {
    this.from = from;
    this.weight = weight;
  }
}

class Neuron {
  output = 1;
  // The slope of the loss in its output.
  slope = 0;
  constructor(links) {
    this.links = links;
  }
}

/** Adam on cross-entropy, with tanh units. Gives the losses and accuracies at each of `stops`. */
export function trainNeurons({ weights, inputs, labels, train, batches, stops, rate }) {
  const [bias, sources] = [new Neuron([]), weights[0][0].map(() => new Neuron([]))];
  const neurons = [];
  weights.reduce((before, [matrix, biases]) => {
    const layer = biases.map((offset, unit) =>
      new Neuron([...before.map((from, at) => new Link(from, matrix[at][unit])), new Link(bias, offset)])
    );
    neurons.push(...layer);
    return layer;
  }, sources);
  const [links, last] = [neurons.flatMap((neuron) => neuron.links), neurons.at(-1)];

  function forward(row) {
    for (let at = 0; at < sources.length; at++) sources[at].output = inputs[row][at];
    for (const neuron of neurons) {
      let sum = 0;
      for (const link of neuron.links) sum += link.weight * link.from.output;
      neuron.output = neuron === last ? sum : Math.tanh(sum);
      neuron.slope = 0;
    }
    return last.output;
  }

  function backward(slope) {
    for (let at = neurons.length - 1; at >= 0; at--) {
      const neuron = neurons[at];
      const inner = neuron === last ? slope : neuron.slope * (1 - neuron.output * neuron.output);
      for (const link of neuron.links) {
        link.gradient += inner * link.from.output;
        link.from.slope += inner * link.weight;
      }
    }
  }

  function measure(first, end) {
    let loss = 0, right = 0;
    for (let row = first; row < end; row++) {
      const score = forward(row);
      loss += Math.log1p(Math.exp(score)) - labels[row] * score;
      right += +(score > 0) === labels[row];
    }
    return { loss: loss / (end - first), accuracy: right / (end - first) };
  }

  let done = 0;
  return stops.map((stop) => {
    while (done < stop) {
      const batch = batches[done++];
      for (const row of batch) backward((1 / (1 + Math.exp(-forward(row))) - labels[row]) / batch.length);
      const first = 1 - 0.9 ** done, second = 1 - 0.999 ** done;
      for (const link of links) {
        link.mean += 0.1 * (link.gradient - link.mean);
        link.square += 0.001 * (link.gradient * link.gradient - link.square);
        link.weight -= rate * link.mean / first / (Math.sqrt(link.square / second) + 1e-8);
        link.gradient = 0;
      }
    }
    return { train: measure(0, train), test: measure(train, inputs.length) };
  });
}
